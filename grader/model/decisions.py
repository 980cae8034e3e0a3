"""Whatever a person has settled, and the one test of whether it makes sense."""

from collections.abc import Mapping, Sequence
from datetime import datetime, timezone
from typing import Any, Literal, TypedDict, cast

from grader.model.anchors import ANCHOR_SHAPE, Anchor
from grader.model.errors import suggest
from grader.model.results import Balance, Header
from grader.model.text import one_line
from grader.model.wire import has_shape

HASH_LENGTH = 12
TERM = "term"  # the author of what a course file has settled
LONGEST = 2000  # characters of a comment or reason
Kind = Literal[
    "score", "deduction", "done", "choice", "comment", "settle", "match", "late-days", "remove"
]
Change = dict[str, Any]  # a decision, less who made it, when, and about whom


class _Details(TypedDict, total=False):
    item: str  # a score without one is the final score
    score: float
    out_of: float
    bonus: bool  # the score may be above that
    absent: bool  # the student has handed in nothing
    text: str  # a comment, or the reason for a score
    anchor: Anchor  # of a comment on a line
    deduction: str
    flag: str  # that is settled
    owners: list[str]  # of a match: an id of each person whose work it is; none leaves it out
    keys: list[str]  # of a match: every id, login and email of those people
    account: str  # of a match: the LMS's own id of the student, which outlasts the assignment
    course: str  # the file by which late days were spent, as a path from the results folder
    late: int  # how many days late the work was, when free ones were spent on it
    days: int  # how many were spent
    balances: list[Balance]  # of each of its owners, afterwards
    replaces: list[str]  # the decisions that it removes or overrules; for a tick, those it adds to
    batch: str  # the same for decisions that were made, and are undone, together
    undo: bool  # a removal that is an undoing
    redo: bool  # a removal of an undoing


class Decision(_Details):
    id: str
    kind: Kind  # `done` marks an item with nothing deducted; `choice` ends a conflict
    student: str
    author: str
    time: str
    submission: str  # the start of the hash of the work that the author saw, or ""


_NUMBER = {int, float}
_COMMON = dict.fromkeys(("id", "kind", "student", "author", "time", "submission"), str)
_BALANCE = {"name": str, "left": int, "total": int}
_SHAPES: dict[str, dict[str, object]] = {
    "score": {"score": _NUMBER, "out_of": _NUMBER, "text": str},
    "deduction": {"item": str, "deduction": str},
    "done": {"item": str},
    "choice": {"item": str, "replaces": [str]},
    "comment": {"text": str},
    "settle": {"flag": str},
    "match": {"owners": [str]},
    "late-days": {"course": str, "late": int, "days": int, "balances": [_BALANCE]},
    "remove": {"replaces": [str]},
}
_OPTIONAL = dict.fromkeys(("item", "batch", "account"), str) | {
    "anchor": ANCHOR_SHAPE,
    "replaces": [str],
    "keys": [str],
}


def problem_with(record: Any, header: Header | None = None) -> str:
    """Return what is wrong with a decision, or "".

    A new one must also fit the rubric in the header. One that was made earlier outlives a change
    of rubric, so it is tested without.
    """
    if not (has_shape(record, _COMMON) and record["kind"] in _SHAPES):
        return "This is not a whole decision."
    optional = {key: shape for key, shape in _OPTIONAL.items() if key in record}
    if not has_shape(record, _SHAPES[record["kind"]] | optional):
        return "This is not a whole decision."
    if not record["author"].strip():
        return "The author is empty. A decision must say who made it."
    if header and (misfit := _misfit(record, header)):
        return misfit
    if record["kind"] != "score":
        return ""
    score, most = record["score"], record["out_of"]
    if 0 <= most < score <= 1_000_000 and not record.get("bonus"):
        return f"The score must be from 0 to {most}, unless it is given as a bonus."
    if not (0 <= score <= 1_000_000 and 0 <= most <= 1_000_000 and round(score, 2) == score):
        return f"The score must be from 0 to {most}, with at most two decimals."
    return ""


def _misfit(decision: Decision, header: Header) -> str:
    item, kind = decision.get("item"), decision["kind"]
    if item is not None and item not in header["item_points"]:
        return f"There is no item '{one_line(item)}'. {suggest(item, header['item_points'])}"
    if (
        kind in ("score", "comment")
        and not 0 < (length := len(decision["text"].strip())) <= LONGEST
    ):
        noun = "reason" if kind == "score" else "comment"
        return f"Write a {noun} of 1 to {LONGEST:,} characters. This one has {length:,}."
    if kind in ("deduction", "done"):
        if item not in header["manual"]:
            return "That item is not marked by hand. Set its score instead."
        offered = [one["id"] for one in header["manual"][decision["item"]]["deductions"]]
        if kind == "deduction" and decision["deduction"] not in offered:
            return "That deduction is no longer in the rubric."
    return ""


def most_for(item: str | None, header: Header) -> float:
    """Return the maximum of an item, or of the final score."""
    return header["item_points"].get(item, 0) if item else header["max_score"]


def score_change(item: str | None, score: float, reason: str, header: Header) -> Change:
    """Return the setting of an item's score, or of the final one, out of today's maximum."""
    return {
        "kind": "score",
        **({"item": item} if item is not None else {}),
        "score": int(score) if score % 1 == 0 else score,
        "out_of": most_for(item, header),
        "text": reason.strip(),
    }


def made(id: str, author: str, student: str, hash: str, change: Mapping[str, Any]) -> Decision:
    """Return a decision that is made now, about the work that has this hash."""
    now = datetime.now(timezone.utc).isoformat(timespec="microseconds")
    about = {"id": id, "student": student, "author": author, "time": now}
    return cast(Decision, {**about, "submission": hash[:HASH_LENGTH], **change})


def standing(decisions: Sequence[Decision]) -> list[Decision]:
    """Return those that have not been removed. Removing a removal brings a decision back."""
    removals = [one for one in decisions if one["kind"] == "remove"]
    gone: set[str] = set()
    for _ in range(len(removals) + 1):  # until it settles, whatever order the clocks have given
        before, gone = gone, {id for r in removals if r["id"] not in gone for id in r["replaces"]}
        if gone == before:
            break
    return [one for one in decisions if one["id"] not in gone]


def is_about_other_work(decision: Decision, hash: str) -> bool:
    """Return whether it names other work than this. One that names none is about any."""
    return not hash.startswith(decision["submission"])


def same_person(one: str, other: str) -> bool:
    """Return whether two authors are one."""
    return one.casefold() == other.casefold()
