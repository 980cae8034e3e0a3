"""Writes scores into the instructor's own gradebook file."""

import html
from collections import defaultdict
from collections.abc import Callable, Sequence
from decimal import ROUND_HALF_UP, Decimal
from typing import NamedTuple

from grader.lms.gradebooks.columns import decimal_mark, maximum_of, number_in, score_column
from grader.lms.gradebooks.matching import Matching
from grader.lms.gradebooks.roster import Person, Roster
from grader.model.errors import UsageError
from grader.model.results import Header, Summary
from grader.model.text import listed, plural

_NO_CODE = ("empty", "no-python", "no-java", "nothing-found", "starter", "unread-files")
_OURS = "Score: "  # how a comment of ours starts
Cells = dict[int, dict[int, str | Decimal]]  # by line and column


class Column(NamedTuple):
    """Where the scores go."""

    at: int
    most: Decimal | None  # what it is out of, if that is known


def column_for(
    header: Header, roster: Roster, heading: str | None, scale: bool, out_of: float | None
) -> Column:
    """Return the assignment's column. Refuse if that is not clear, or if scores would not fit."""
    at = score_column(roster, heading, header["title"])
    most = Decimal(str(out_of)) if out_of else maximum_of(roster, at, header["max_score"], scale)
    return Column(at, most)


def require_clear(matching: Matching, roster: Roster) -> None:
    """Refuse a gradebook in which it is not certain whose row is whose."""
    misread = roster.encoding_warning and f"\n{roster.encoding_warning}"
    if matching.ambiguous:
        lines = "".join(f"\n  {id} {why}" for id, why in matching.ambiguous.items())
        raise UsageError(
            f"{roster.table.path}: nothing was written, because these matches are ambiguous:"
            f'{lines}\nSettle each with --match "SUBMISSION=ID", or leave one out with '
            f'--match "SUBMISSION=".{misread}'
        )
    if not any(matching.owners.values()):
        raise UsageError(
            f"{roster.table.path}: nobody in it matches a graded submission. Check that it is the "
            f'right course\'s file, or pair them with --match "SUBMISSION=ID".{misread}'
        )


def fill(
    students: Sequence[Summary],
    points: float,
    roster: Roster,
    matching: Matching,
    column: Column,
    drafts: bool,
    comment: Callable[[str], str] | None,
) -> tuple[bytes, list[str]]:
    """Return the filled-in file, and an account of what was and was not done.

    With `drafts`, work that may never have been submitted gets its score. `comment` gives the
    comment for a submission.
    """
    at, most = column
    factor = most / Decimal(str(points)) if most and points else Decimal(1)
    rows = [person.row for person in roster.people]
    unclear = (
        roster.book.rows_to_hold(roster.headings, rows, at) if roster.book and not drafts else {}
    )
    lists: dict[str, list[str]] = defaultdict(list)
    filled: dict[Person, str] = {}
    cells: Cells = defaultdict(dict)
    for student, person in ((one, p) for one in students for p in matching.owners[one["id"]]):
        why = student["withheld"] or _why_closed(student, person, roster, at, drafts)
        if not (why or person.draft):
            why = unclear.get(person.row.line, "")
        if student["identity"].get("source") == "moodle" and student["id"] not in matching.chosen:
            why = why or (
                "Filed by Moodle under no group" if "unknown-owner" in student["open_flags"] else ""
            )
        if why:
            lists[f"{why}, so left as it was"].append(person.label)
            continue
        score = (Decimal(str(student["score"])) * factor).quantize(Decimal("0.01"), ROUND_HALF_UP)
        filled[person], cells[person.row.line][at] = student["id"], score
        if number_in(old := person.row.cell(at)) not in (None, score):
            lists["Earlier scores replaced"].append(f"{person.label} had {old}")
        if most and score > most:
            lists["Over the maximum, which the LMS may refuse or cut"].append(person.label)
        if not score and (flag := next((f for f in _NO_CODE if f in student["flags"]), None)):
            lists["Zero, because no code was found"].append(f"{person.label}, {flag}")
        elif flags := ", ".join(flag for flag in student["open_flags"] if flag != "unmatched"):
            lists["Filled in, but needs a look"].append(f"{person.label}, {flags}")
    comments = _add_comments(cells, roster, at, filled, comment) if comment else None
    lists["No submission, so left as it was"] = [person.label for person in matching.missing]
    lists["Not in this gradebook"] = sorted(matching.unmatched)
    lists["Left out by --match"] = [id for id, keys in matching.chosen.items() if not keys]
    heading = roster.rows[roster.header].cell(at)
    account = [
        f"Filled in {plural(len(filled), 'score')} under '{heading}', out of {most or points}."
    ]
    if len(roster.table.sheets) > 1:
        account.append(f"Only the sheet '{roster.layout}' was read.")
    account += [f"{label}: {listed(names)}" for label, names in lists.items() if names]
    account += [roster.encoding_warning] if roster.encoding_warning else []
    rows, columns = roster.rows, None
    if roster.book and roster.book.imported:
        needed = roster.book.imported(roster.headings, roster.about_people, at, comments)
        columns = sorted(needed.union(*cells.values()))
        left = {person.row.line for person in roster.people if person not in filled}
        rows = [row for row in rows if row.line not in left]
        account.append(
            "The file has only these rows and our columns, so it can undo no other grade."
        )
    account += [roster.book.advice] if roster.book and roster.book.advice else []
    mark = decimal_mark(roster, at)
    return roster.table.written(roster.layout, rows, columns, cells, mark), account


def _why_closed(student: Summary, person: Person, roster: Roster, column: int, drafts: bool) -> str:
    if person.row.cell(column).upper() in ("EX", "EXCUSED", "EXEMPT"):
        return "Excused"
    settled = "draft" in student["flags"] and "draft" not in student["open_flags"]
    if person.draft and not (drafts or settled):
        return "A draft that was never submitted (--drafts fills these)"
    if "draft" in student["open_flags"] and not drafts:
        return "A draft when it was graded (grade it again, or --drafts fills these)"
    return roster.book.why_closed(roster.headings, person.row, column) if roster.book else ""


def _add_comments(
    cells: Cells,
    roster: Roster,
    column: int,
    filled: dict[Person, str],
    comment: Callable[[str], str],
) -> int | None:
    """Return the file's own column for them, if it has one. What a person wrote there is kept."""
    safe = {  # since the LMS shows a comment as HTML
        person: html.escape(_OURS + comment(id), False)
        .encode("ascii", "xmlcharrefreplace")
        .decode()
        for person, id in filled.items()
    }
    book, headings = roster.book, roster.headings
    if book and (at := book.comment_column(headings, column)) is not None:
        for person, text in safe.items():
            kept = "".join(person.row.cells[at : at + 1]).partition(_OURS)[0]
            cells[person.row.line][at] = f"{kept.strip()} {text}".lstrip()
        return at
    if not (book and book.comment_layout and (book.imported or column == len(headings) - 1)):
        raise UsageError(
            f"{roster.table.path}: it has no column for comments. In Moodle, turn on feedback "
            "comments. Other systems take --feedback."
        )
    for at, (heading, cell) in enumerate(book.comment_layout, len(headings)):
        cells[roster.rows[roster.header].line][at] = heading
        for person in roster.people:
            cells[person.row.line][at] = cell.format(safe[person]) if person in safe else ""
    return None
