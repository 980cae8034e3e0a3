"""Turns what a reviewer asks for into marks. Whatever does not make sense is refused."""

from collections.abc import Mapping
from typing import Any

from grader.model.anchors import anchor_at
from grader.model.errors import UsageError
from grader.model.flags import LASTING
from grader.model.points import from_hundredths, percent_of, total
from grader.model.results import Header, ItemResult, Summary
from grader.views.review.desk import Desk
from grader.views.review.opinions import deductions_of, marks_on, most_for, opinions
from grader.views.review.queues import MISTAKE

LONGEST = 2000  # characters of a comment or reason
Change = dict[str, Any]  # a mark, less who made it and when
Asked = Mapping[str, str]


def carry_out(desk: Desk, student: Summary, asked: Asked) -> str:
    """Save the marks for one action, and return what to say."""
    if asked["hash"] != student["hash"][:12]:
        raise UsageError(
            "This work has been replaced since it was shown. Copy your text, and reload."
        )
    if asked.get("item") and asked["item"] not in student["scores"]:
        raise UsageError("That item was not graded for this student. Reload the page.")
    if asked["action"] == "everyone":
        if not (asked["queue"].startswith(MISTAKE) and (students := desk.queue(asked["queue"]))):
            raise UsageError("Choose the queue of a mistake first.")
        item = asked["queue"].removeprefix(MISTAKE).partition(":")[0]
        comment = {"kind": "comment", "item": item, "text": _text(asked, "comment")}
        desk.save(asked["batch"], [(one, comment) for one in students])
        return f"Saved for all {len(students)}."
    desk.save(asked["batch"], [(student, _ACTIONS[asked["action"]](desk, student, asked))])
    return "Saved."


def repaired_score(item: ItemResult, header: Header) -> float:
    """Return what accepting the repair gives: a slip's score with no gate, or else full marks."""
    most = item["max_score"]
    as_a_slip = max(
        item["before_gate"], total([most, -percent_of(most, header.get("slip_costs", 0))])
    )
    return as_a_slip if as_a_slip > item["graded"] else most


def _text(asked: Asked, noun: str) -> str:
    if not 0 < len(text := asked["text"].strip()) <= LONGEST:
        raise UsageError(f"Write a {noun} of 1 to {LONGEST:,} characters. The student sees it.")
    return text


def _comment(desk: Desk, student: Summary, asked: Asked) -> Change:
    change: Change = {"kind": "comment", "text": _text(asked, "comment")}
    if asked.get("line"):
        file, source = list((desk.store.source(student["hash"]) or {}).items())[int(asked["file"])]
        change["anchor"] = anchor_at(file, source, int(asked["line"]))
    return change


def _tick(desk: Desk, student: Summary, asked: Asked) -> Change:
    """A deduction, or with none the word that the item is marked. A second time takes it off."""
    item, deduction = asked["item"], asked.get("deduction")
    if item not in desk.ledger.header.get("manual", {}):
        raise UsageError("That item is not marked by hand. Set its score instead.")
    if deduction and deduction not in deductions_of(item, desk.ledger.header):
        raise UsageError("That deduction is no longer in the rubric. Reload the page.")
    ticks = [mark for mark in marks_on(item, desk.marks_of(student)) if mark["kind"] != "score"]
    if asked.get("off"):
        same = [mark["id"] for mark in ticks if mark.get("deduction") == deduction]
        return {"kind": "remove", "replaces": same}
    seen = [mark["id"] for mark in ticks if mark["id"] in asked["seen"].split()]
    kind = {"kind": "deduction", "deduction": deduction} if deduction else {"kind": "done"}
    return {**kind, "item": item, "replaces": seen}


def _score(desk: Desk, student: Summary, asked: Asked) -> Change:
    item = asked.get("item") or None
    most, typed = most_for(item, desk.ledger.header), asked["score"].strip().replace(",", ".")
    digits = typed.replace(".", "", 1)
    if (
        not (digits.isascii() and digits.isdigit())
        or float(typed) > most
        or round(float(typed), 2) != float(typed)
    ):
        raise UsageError(f"The score must be from 0 to {most}, with at most two decimals.")
    marks = marks_on(item, desk.marks_of(student))
    own = [
        mark["id"] for mark in marks if mark["kind"] == "score" and mark["author"] == desk.author
    ]
    score = from_hundredths(round(float(typed) * 100))
    return _score_mark(item, score, most, _text(asked, "reason"), own)


def _keep(desk: Desk, student: Summary, asked: Asked) -> Change:
    """Settle a conflict for one of the opinions. One that the reviewer has not seen stays open."""
    item, header, marks = asked.get("item") or None, desk.ledger.header, desk.marks_of(student)
    held = {opinion.mark["id"]: opinion for opinion in opinions(item, marks, header)}
    if asked["mark"] not in held:
        raise UsageError("Someone has settled this already. Reload the page.")
    mark, score = held[asked["mark"]]
    seen = [one["id"] for one in marks_on(item, marks) if one["id"] in asked["seen"].split()]
    reason = mark.get("text") or f"As {mark['author']} marked it."
    return _score_mark(item, score, most_for(item, header), reason, seen)


def _score_mark(
    item: str | None, score: float, most: float, reason: str, replaces: list[str]
) -> Change:
    change = {"kind": "score", "score": score, "out_of": most, "text": reason, "replaces": replaces}
    return change | ({"item": item} if item else {})


def _settle(desk: Desk, student: Summary, asked: Asked) -> Change:
    if asked["flag"] in LASTING or asked["flag"] not in student["flags"]:
        raise UsageError("That flag cannot be settled. It goes when its cause does.")
    return {"kind": "settle", "flag": asked["flag"]}


def _remove(desk: Desk, student: Summary, asked: Asked) -> Change:
    """Remove a mark with the earlier versions of it, which would otherwise come back."""
    marks = {mark["id"]: mark for mark in desk.marks_of(student)}
    if asked["mark"] not in marks:
        raise UsageError("That has been removed already. Reload the page.")
    mark = marks[asked["mark"]]
    earlier = [
        id
        for id in mark.get("replaces", [])
        if id in marks and marks[id]["author"] == mark["author"]
    ]
    return {
        "kind": "remove",
        "replaces": [mark["id"], *(id for id in earlier if marks[id]["kind"] == "score")],
    }


_ACTIONS = {
    **{"comment": _comment, "tick": _tick, "score": _score},
    **{"keep": _keep, "settle": _settle, "remove": _remove},
}
