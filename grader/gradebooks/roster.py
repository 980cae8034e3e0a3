"""Reads the people in a roster or gradebook."""

import re
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from unicodedata import normalize

from grader.core import plugins
from grader.core.dates import read_written_time
from grader.core.errors import UsageError
from grader.core.gradebook import Gradebook, Row
from grader.core.text import one_line
from grader.gradebooks.table import DELIMITERS, Table

# Headings, with all but their letters removed
_NAMES = ("student", "fullname", "name", "studentname", "displayname")
_FIRST, _LAST = ("firstname", "givenname", "first"), ("lastname", "surname", "familyname", "last")
_KEYS = (
    *("id", "identifier", "sisuserid", "sisloginid", "studentid", "studentnumber", "idnumber"),
    *("sid", "orgdefinedid", "username", "login", "email", "emailaddress", "githubusername"),
    "rosteridentifier",
)
_GROUPS = ("group", "groupname", "team")
_TITLE_ROWS = 20


@dataclass(eq=False)
class Person:
    row: Row
    name: str
    keys: list[str]  # ids, usernames and addresses, in lower case
    own_id: str  # the one that the system's own downloads carry
    group: str
    time: str | None  # of handing in

    @property
    def label(self) -> str:
        keys = f"({self.keys[0]})" if self.keys else ""
        return one_line(f"{self.name} {keys}".strip())


@dataclass
class Roster:
    table: Table
    delimiter: str
    rows: list[Row]  # all of them
    header: int  # which of them holds the headings
    system: str | None
    book: Gradebook | None
    people: list[Person]

    @property
    def headings(self) -> list[str]:
        return _headings(self.rows[self.header])


def read_roster(path: Path) -> Roster:
    """Return the roster in a CSV file, whatever its delimiter, encoding and title rows."""
    table = Table(path)
    books: dict[str, Gradebook] = plugins.table("gradebooks")
    best: tuple[tuple[bool, int], str, int, str | None] = (False, 0), "", 0, None
    for delimiter in DELIMITERS:
        try:
            top = list(islice(table.rows(delimiter), 2 * _TITLE_ROWS))
        except UsageError:
            continue
        for at, row in enumerate(top[:_TITLE_ROWS]):
            headings = _headings(row)
            system = next(
                (n for n, b in books.items() if b.recognises(headings, top[at + 1 :])), None
            )
            known = sum(_bare(name) in (*_NAMES, *_FIRST, *_LAST, *_KEYS) for name in headings)
            if (bool(system), known) > best[0]:
                best = (bool(system), known), delimiter, at, system
    _, delimiter, header, system = best
    if not delimiter:
        raise UsageError(
            f"{path}:1: no row of headings was found. Give the LMS's gradebook export, or a CSV "
            "file with a column headed name, id, username or email."
        )
    rows = list(table.rows(delimiter))
    roster = Roster(table, delimiter, rows, header, system, books.get(system or ""), [])
    roster.people = _people(roster)
    return roster


def _headings(row: Row) -> list[str]:
    return [normalize("NFKC", row.cell(column)).lower() for column in range(len(row.cells))]


def _bare(heading: str) -> str:
    return re.sub(r"[\W_]", "", heading)


def _people(roster: Roster) -> list[Person]:
    bare = [_bare(heading) for heading in roster.headings]
    own = roster.book.own_id if roster.book else None
    if own and own not in bare:  # a translated sheet: the id comes first, and then the name
        bare[:2] = own, "name"

    def column(*names: str) -> int | None:
        return next((bare.index(name) for name in names if name in bare), None)

    name, first, last, group = (column(*names) for names in (_NAMES, _FIRST, _LAST, _GROUPS))
    people = []
    for row in roster.rows[roster.header + 1 :]:
        keys = [row.cell(at).lstrip("#").lower() for at, head in enumerate(bare) if head in _KEYS]
        person = Person(
            row,
            name=row.cell(name) or f"{row.cell(first)} {row.cell(last)}".strip(),
            keys=[re.sub(r"^(\d+)\.0+$", r"\1", key) for key in keys if key],
            own_id=re.sub(r"^(\d+)\.0+$", r"\1", row.cell(column(own or "")).lower())
            if own
            else "",
            group=row.cell(group),
            time=read_written_time(row.cell(column("lastmodifiedsubmission"))),
        )
        # In a gradebook, a row with no id is something else, such as "Points Possible".
        if (person.keys or (person.name and not roster.book)) and _headings(row) != roster.headings:
            people.append(person)
    return people
