"""Writes scores into the instructor's own gradebook file."""

import html
from collections import defaultdict
from collections.abc import Callable
from decimal import ROUND_HALF_UP, Decimal
from typing import NamedTuple

from grader.lms.gradebooks.columns import decimal_mark, maximum_of, number_in, score_column
from grader.lms.gradebooks.matching import Chosen, match
from grader.lms.gradebooks.roster import Person, Roster
from grader.lms.gradebooks.table import Cell
from grader.model.errors import UsageError
from grader.model.flags import why_withheld
from grader.model.results import Header, Summary
from grader.model.text import plural

_NO_CODE = ("empty", "no-python", "no-java", "nothing-found", "starter", "unread-files")
_OURS = "Score: "  # how a comment of ours starts
Changes = list[tuple[Cell, str | Decimal]]


class Wishes(NamedTuple):
    column: str | None
    scale: bool
    out_of: float | None
    drafts: bool  # whether work that was never submitted gets its score
    comment: Callable[[str], str] | None  # gives the comment for a submission


def fill(
    header: Header, students: list[Summary], roster: Roster, chosen: Chosen, wishes: Wishes
) -> tuple[bytes, list[str]]:
    """Return the filled-in file, and an account of what was and was not done."""
    column, points = score_column(roster, wishes.column, header["title"]), header["max_score"]
    most = (
        Decimal(str(wishes.out_of))
        if wishes.out_of
        else maximum_of(roster, column, points, wishes.scale)
    )
    factor = most / Decimal(str(points)) if most and points else Decimal(1)
    matching = match({one["id"]: one["identity"] for one in students}, roster, chosen)
    if matching.ambiguous:
        lines = "".join(f"\n  {id} {why}" for id, why in matching.ambiguous.items())
        raise UsageError(
            f"{roster.table.path}: nothing was written, because these matches are ambiguous:"
            f'{lines}\nSettle each with --match "SUBMISSION=ID", or leave one out with '
            '--match "SUBMISSION=".'
        )
    if not any(matching.owners.values()):
        raise UsageError(
            f"{roster.table.path}: nobody in it matches a graded submission. Check that it is the "
            'right course\'s file, or pair them with --match "SUBMISSION=ID".'
        )
    listed: dict[str, list[str]] = defaultdict(list)
    filled: dict[Person, Summary] = {}
    changes: Changes = []
    for student, person in ((one, p) for one in students for p in matching.owners[one["id"]]):
        why = why_withheld(student) or _why_closed(student, person, roster, column, wishes)
        if student["identity"].get("source") == "moodle" and student["id"] not in chosen:
            why = why or "Filed by Moodle under no group" * ("unknown-owner" in student["looks"])
        if why:
            listed[f"{why}, so left as it was"].append(person.label)
            continue
        score = (Decimal(str(student["score"])) * factor).quantize(Decimal("0.01"), ROUND_HALF_UP)
        filled[person] = student
        changes.append(((person.row, column), score))
        if number_in(old := person.row.cell(column)) not in (None, score):
            listed["Earlier scores replaced"].append(f"{person.label} had {old}")
        if most and score > most:
            listed["Over the maximum, which the LMS may refuse or cut"].append(person.label)
        if not score and (flag := next((f for f in _NO_CODE if f in student["flags"]), None)):
            listed["Zero, because no code was found"].append(f"{person.label}, {flag}")
        elif flags := ", ".join(flag for flag in student["looks"] if flag != "unmatched"):
            listed["Filled in, but needs a look"].append(f"{person.label}, {flags}")
    if wishes.comment:
        changes += _comments(
            roster, column, {p: wishes.comment(s["id"]) for p, s in filled.items()}
        )
    listed["No submission, so left as it was"] = [person.label for person in matching.missing]
    listed["Not in this gradebook"] = matching.unmatched
    listed["Left out by --match"] = [id for id, keys in chosen.items() if not keys]
    heading = roster.rows[roster.header].cell(column)
    account = [
        f"Filled in {plural(len(filled), 'score')} under '{heading}', out of {most or points}."
    ]
    if len(roster.table.sheets) > 1:
        account.append(f"Only the sheet '{roster.layout}' was read.")
    account += [f"{label}: {'; '.join(names)}" for label, names in listed.items() if names]
    return roster.table.changed(roster.layout, changes, decimal_mark(roster, column)), account


def _why_closed(
    student: Summary, person: Person, roster: Roster, column: int, wishes: Wishes
) -> str:
    if person.row.cell(column).upper() in ("EX", "EXCUSED", "EXEMPT"):
        return "Excused"
    settled = "draft" in student["flags"] and "draft" not in student["looks"]
    if (person.draft or "draft" in student["looks"]) and not (wishes.drafts or settled):
        return "A draft that was never submitted (--drafts fills these)"
    return roster.book.why_closed(roster.headings, person.row, column) if roster.book else ""


def _comments(roster: Roster, column: int, texts: dict[Person, str]) -> Changes:
    """The LMS shows a comment as HTML. One that a person has written there is kept."""
    safe = {
        person: html.escape(_OURS + text, quote=False).encode("ascii", "xmlcharrefreplace").decode()
        for person, text in texts.items()
    }
    book, headings = roster.book, roster.headings
    if book and (at := book.comment_column(headings, column)) is not None:
        kept = {
            person: "".join(person.row.cells[at : at + 1]).partition(_OURS)[0] for person in safe
        }
        return [((p.row, at), f"{kept[p].strip()} {text}".lstrip()) for p, text in safe.items()]
    if not (book and book.comment_layout and column == len(headings) - 1):
        raise UsageError(
            f"{roster.table.path}: it has no column for comments. In Moodle, turn on feedback "
            "comments; in Blackboard, download just this column. Other systems take --feedback."
        )
    changes: Changes = []
    for at, (heading, cell) in enumerate(book.comment_layout, column + 1):
        changes.append(((roster.rows[roster.header], at), heading))
        changes += [((p.row, at), cell.format(safe[p]) if p in safe else "") for p in roster.people]
    return changes
