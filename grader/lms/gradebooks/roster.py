"""Reads the people in a roster or gradebook."""

import re
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice
from pathlib import Path
from unicodedata import normalize

from grader.lms.gradebooks.table import Table, open_table
from grader.model import plugins
from grader.model.dates import read_written_time
from grader.model.errors import UsageError
from grader.model.gradebook import Gradebook, Row
from grader.model.people import fold
from grader.model.text import one_line

# Headings, with all but their letters removed
_NAMES = ("student", "fullname", "name", "studentname", "displayname")
_FIRST, _LAST = ("firstname", "givenname", "first"), ("lastname", "surname", "familyname", "last")
_KEYS = (
    *("id", "identifier", "sisuserid", "sisloginid", "studentid", "studentnumber", "idnumber"),
    *("sid", "orgdefinedid", "username", "login", "email", "emailaddress", "githubusername"),
    "rosteridentifier",
)
_GROUPS = ("group", "groupname", "team")
_SECTIONS = ("section", "sectionname", "sections")
_TITLE_ROWS = 20
_SPOILT = re.compile(r"(\d+)\.0+|\d[.,]\d+e\+\d+|-|n/a")
_EMAIL = re.compile(r"[^\s@]+@[^\s@]+\.\w+")


@dataclass(eq=False, slots=True)
class Person:
    row: Row
    name: str
    keys: dict[int, str]  # ids, usernames and addresses, folded, by column
    own_id: str  # the one that the system's own downloads carry
    group: str
    section: str
    time: str | None  # of handing in
    extension: str | None  # until when, as the LMS has granted it
    draft: bool

    @property
    def label(self) -> str:
        key = next(iter(self.keys.values()), "")
        return one_line(f"{self.name} ({key})".strip() if key else self.name)


@dataclass
class Roster:
    table: Table
    layout: str
    rows: list[Row]  # all of them
    header: int  # which of them holds the headings
    system: str | None
    book: Gradebook | None
    people: list[Person] = field(default_factory=list)
    own_column: int | None = None  # of the system's own id
    about_people: set[int] = field(default_factory=set)  # the columns that can hold no score

    @cached_property
    def headings(self) -> list[str]:
        return _headings(self.rows[self.header])

    @property
    def encoding_warning(self) -> str:
        """A sentence on how the names may have been misread, or ""."""
        name = next((person.name for person in self.people if not person.name.isascii()), "")
        if not (name and self.table.guessed_encoding):
            return ""
        return (
            f"{self.table.path} does not say which encoding it is in. It was read as "
            f"{self.table.guessed_encoding}, which gives '{one_line(name)}'. If that is not a "
            "name, save the file as CSV UTF-8."
        )


def read_roster(path: Path) -> Roster:
    """Return the roster in a file, whatever its delimiter or sheet, encoding and title rows."""
    table = open_table(path)
    books: dict[str, Gradebook] = plugins.table("gradebooks")
    best: tuple[tuple[bool, int], str, int, str | None] = (False, 0), "", 0, None
    refusal = UsageError(
        f"{path}:1: no row of headings was found. Give the LMS's gradebook export, or a table "
        "with a column headed name, id, username or email."
    )
    for layout in table.layouts:
        try:
            top = list(islice(table.rows(layout), 2 * _TITLE_ROWS))
        except UsageError as error:
            refusal = error
            continue
        for at, row in enumerate(top[:_TITLE_ROWS]):
            headings = _headings(row)
            system = next(
                (n for n, b in books.items() if b.recognises(headings, top[at + 1 :])), None
            )
            known = sum(_bare(name) in (*_NAMES, *_FIRST, *_LAST, *_KEYS) for name in headings)
            if (bool(system), known) > best[0]:
                best = (bool(system), known), layout, at, system
    _, layout, header, system = best
    if not layout:
        raise refusal
    roster = Roster(
        table, layout, list(table.rows(layout)), header, system, books.get(system or "")
    )
    _read_people(roster)
    return roster


def _headings(row: Row) -> list[str]:
    return [normalize("NFKC", row.cell(column)).lower() for column in range(len(row.cells))]


def _bare(heading: str) -> str:
    return re.sub(r"[\W_]", "", heading)


def _key(cell: str) -> str:
    """A spreadsheet writes the id 7 as 7.0, and spoils a long one as 1.2E+11."""
    spoilt = _SPOILT.fullmatch(key := fold(cell))
    return (spoilt[1] or "") if spoilt else key


def _read_people(roster: Roster) -> None:
    headings, book, below = roster.headings, roster.book, roster.rows[roster.header + 1 :]
    bare = [_bare(heading) for heading in headings]
    if book and book.own_id and book.own_id not in bare:  # it is in another language
        usual = book.first_headings or (book.own_id, "name")
        bare[: len(usual)] = usual

    def column(*names: str | None) -> int | None:
        return next((bare.index(name) for name in names if name and name in bare), None)

    name, first, last, group, section = known = [
        column(*names) for names in (_NAMES, _FIRST, _LAST, _GROUPS, _SECTIONS)
    ]
    roster.own_column = column(book.own_id) if book else None
    keyed = [at for at, head in enumerate(bare) if head in _KEYS or _are_emails(below, at)]
    roster.about_people = {at for at in (*known, *keyed) if at is not None}
    time, status = column("lastmodifiedsubmission"), column("status")
    for row in below:
        person = Person(
            row,
            name=row.cell(name) or f"{row.cell(first)} {row.cell(last)}".strip(),
            keys={at: key for at in keyed if (key := _key(row.cell(at)))},
            own_id=_key(row.cell(roster.own_column)),
            group=row.cell(group),
            section=row.cell(section),
            time=read_written_time(row.cell(time)),
            extension=_extension(row.cell(status)),
            draft=bool(book and book.is_draft(headings, row)),
        )
        # In a gradebook, a row with no id is something else, such as "Points Possible".
        named = any(map(_bare, [*person.keys.values(), "" if book else person.name]))
        if named and not _repeats(row, headings):
            roster.people.append(person)


def _repeats(row: Row, headings: list[str]) -> bool:
    return normalize("NFKC", row.cell(0)).lower() == headings[0] and _headings(row) == headings


def _extension(status: str) -> str | None:
    granted = re.search(r"(?i)extension granted until:? (.+?\d:\d\d(?: ?[ap]m)?)", status)
    return granted and read_written_time(granted[1])


def _are_emails(rows: list[Row], column: int) -> bool:
    """Whatever its heading, a column with an address of their own for each is the students'."""
    cells = [row.cell(column) for row in rows[:50]]
    cells = [cell for cell in cells if cell] if any(cells) and column < 4 else []
    return bool(cells) and len(set(cells)) == len(cells) and all(map(_EMAIL.fullmatch, cells))
