"""Writes scores into the instructor's own gradebook file."""

import re
from collections.abc import Iterable
from decimal import ROUND_HALF_UP, Decimal

from grader.core.errors import UsageError, suggest
from grader.core.results import Results
from grader.core.text import plural
from grader.gradebooks.matching import match, squash
from grader.gradebooks.roster import Roster
from grader.gradebooks.table import set_cell


def fill(
    results: Results,
    roster: Roster,
    wanted: str | None,
    chosen: Iterable[tuple[str, str]],
    scale: bool,
) -> tuple[bytes, list[str]]:
    """Return the filled-in file, and an account of what was and was not done."""
    column = _column(roster, wanted, results.header["title"])
    factor = _factor(roster, column, results.header["max_score"], scale)
    rows = {result["id"]: (result["identity"], result["score"]) for result in results}
    matching = match({id: who for id, (who, _) in rows.items()}, roster, chosen)
    if matching.ambiguous:
        lines = "".join(f"\n  {id} {why}" for id, why in matching.ambiguous.items())
        raise UsageError(
            f"{roster.table.path}: nothing was written, because these matches are ambiguous:"
            f"{lines}\nSettle each with --match 'SUBMISSION=ID', or leave one out with "
            "--match 'SUBMISSION='."
        )
    comma = any(re.fullmatch(r"\d+,\d\d?", cell) for row in roster.rows for cell in row.cells)
    filled, ungraded, excused, replaced = 0, [], [], []
    for id, people in matching.owners.items():
        for person in people:
            old, score = person.row.cell(column), rows[id][1]
            if score is None:
                ungraded.append(id)
            elif old.upper() == "EX":
                excused.append(person.label)
            else:
                exact = (Decimal(str(score)) * factor).quantize(Decimal("0.01"), ROUND_HALF_UP)
                if _number(old) not in (None, exact):
                    replaced.append(f"{person.label} had {old}")
                text = f"{exact.normalize():f}".replace(".", "," if comma else ".")
                set_cell(person.row, column, text, roster.delimiter)
                filled += 1
    if not filled:
        raise UsageError(
            f"{roster.table.path}: nobody in it matches a graded submission. Check that it is the "
            "right course's file, or pair them with --match 'SUBMISSION=ID'."
        )
    account = [
        f"Filled in {plural(filled, 'score')} under '{roster.rows[roster.header].cell(column)}'."
    ]
    for label, names in (
        ("Earlier scores replaced", replaced),
        ("No submission, so left as it was", [person.label for person in matching.missing]),
        ("Not graded, so left as it was", ungraded),
        ("Excused, so left as it was", excused),
        ("Not in this gradebook", matching.unmatched),
    ):
        if names:
            account.append(f"{label}: {'; '.join(names)}")
    return roster.table.encode(roster.rows), account


def _column(roster: Roster, wanted: str | None, title: str) -> int:
    headings = roster.headings
    columns = roster.book.score_columns(headings) if roster.book else []
    if wanted is None and len(columns) == 1:
        # A lone column that has scores and another name is probably another assignment's.
        unused = all(_number(person.row.cell(columns[0])) is None for person in roster.people)
        if unused or headings[columns[0]] == "grade":
            return columns[0]
    columns = columns or list(range(len(headings)))
    name = squash(wanted or title)
    exact = [at for at in columns if squash(headings[at]) == name]
    # Less what the system appends, so that "Lab 1" is not taken for "Lab 10".
    bare = [
        at for at in columns if squash(re.split(r" [(\[]| points grade", headings[at])[0]) == name
    ]
    if len(exact or bare) == 1:
        return (exact or bare)[0]
    header = roster.rows[roster.header]
    problem = f"'{wanted}' is not one column that takes scores"
    if wanted is None:
        problem = "it is not clear which column is for this assignment. Name it with --column"
    raise UsageError(
        f"{roster.table.path}:{header.line}: {problem}. "
        f"{suggest(wanted or '', [header.cell(at) for at in columns])}"
    )


def _factor(roster: Roster, column: int, points: float, scale: bool) -> Decimal:
    below = roster.rows[roster.header + 1 :]
    most = _number(roster.book.maximum(roster.headings, below, column)) if roster.book else None
    if most is None or most == Decimal(str(points)) or not points:
        return Decimal(1)
    if not scale:
        raise UsageError(
            f"{roster.table.path}: the column is out of {most}, but the assignment is out of "
            f"{points}. Change one of them, or add --scale to convert the scores."
        )
    return most / Decimal(str(points))


def _number(text: str) -> Decimal | None:
    return Decimal(text.replace(",", ".")) if re.fullmatch(r"\d+([.,]\d+)?", text) else None
