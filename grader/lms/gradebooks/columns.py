"""What a gradebook's columns mean. Where that is in doubt, nothing is written."""

import re
from decimal import Decimal
from itertools import chain
from unicodedata import normalize

from grader.lms.gradebooks.candidates import squash
from grader.lms.gradebooks.roster import Roster
from grader.model.errors import UsageError, suggest

_VERDICTS = {"pass", "fail", "complete", "incomplete"}


def number_in(text: str) -> Decimal | None:
    """Return the number in a cell, with either decimal mark."""
    plain = re.sub(r"(?<=\d)[., ](?=\d{3}[.,]\d)", "", normalize("NFKC", text)).replace(",", ".")
    return Decimal(plain) if re.fullmatch(r"\d{1,9}(\.\d+)?([eE]\+0?\d)?", plain) else None


def score_column(roster: Roster, wanted: str | None, title: str) -> int:
    """Return the column that was asked for, or else the one that is plainly the assignment's."""
    headings = roster.headings
    columns = roster.book.score_columns(headings) if roster.book else []
    if wanted is None and len(columns) == 1:
        # A lone column that has scores and another name is probably another assignment's.
        unused = all(number_in(person.row.cell(columns[0])) is None for person in roster.people)
        if unused or headings[columns[0]] == "grade":
            return columns[0]
    columns = columns or [at for at in range(len(headings)) if at not in roster.about_people]
    if len(named := _headed(wanted or title, headings, columns)) == 1:
        return named[0]
    header = roster.rows[roster.header]
    problem = f"'{wanted}' is not one column that takes scores"
    if wanted is None:
        problem = "it is not clear which column is for this assignment. Name it with --column"
    raise UsageError(
        f"{roster.table.path}:{header.line}: {problem}. "
        f"{suggest(wanted or '', [header.cell(at) for at in columns])}"
    )


def _headed(name: str, headings: list[str], columns: list[int]) -> list[int]:
    # The last is without what the system appends, so that "Lab 1" is not taken for "Lab 10".
    bare = [re.split(r" [(\[]| points grade", heading)[0] for heading in headings]
    return (
        [at for at in columns if name.lower() in (headings[at], bare[at])]
        or [at for at in columns if _spelt_alike(name, headings[at])]
        or [at for at in columns if _spelt_alike(name, bare[at])]
    )


def _spelt_alike(one: str, other: str) -> bool:
    """Layout is no matter, but "Lab 1.1" is not "Lab 11"."""
    return squash(one) == squash(other) and re.findall(r"\d+", one) == re.findall(r"\d+", other)


def stated_maximum(roster: Roster, column: int) -> str:
    """Return what the file says that the column is out of, or the scale that it takes, or ""."""
    below = roster.rows[roster.header + 1 :]
    words = sorted({person.row.cell(column).lower() for person in roster.people} & _VERDICTS)
    stated = roster.book.maximum(roster.headings, below, column) if roster.book else ""
    return "/".join(words) or stated


def maximum_of(roster: Roster, column: int, points: float, scale: bool) -> Decimal | None:
    """Return what the column is out of, if the file says. Refuse if scores would not fit it."""
    stated, path = stated_maximum(roster, column), roster.table.path
    most = number_in(stated)
    if stated and most is None:
        raise UsageError(
            f"{path}: the column takes a scale ({stated}), not points. Make it take points and "
            "export it again, or give the number for full marks with --out-of."
        )
    if scale and not most:
        raise UsageError(
            f"{path}: the column's maximum was not found, so scores cannot be converted. "
            "Give it with --out-of, such as --out-of 10."
        )
    if most is not None and most != Decimal(str(points)) and not scale:
        raise UsageError(
            f"{path}: the column is out of {most}, but the assignment is out of "
            f"{points}. Change one of them, or add --scale to convert the scores."
        )
    return most


def decimal_mark(roster: Roster, column: int) -> str:
    """Return the mark that the file's scores have. Those nearest to the column count first."""
    scoring = roster.book.score_columns(roster.headings) if roster.book else []
    others = set(range(len(roster.headings))) - roster.about_people
    stated = stated_maximum(roster, column)
    for columns in ([column], scoring, others):
        below = (row.cell(at) for row in roster.rows[roster.header + 1 :] for at in columns)
        cells = chain(below, [stated])
        if marks := {found[1] for cell in cells if (found := re.fullmatch(r"\d+([.,])\d+", cell))}:
            return "," if marks == {","} else "."
    return "."
