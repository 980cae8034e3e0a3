"""Turns what a reviewer asks for into decisions. Whatever would not count is refused."""

import posixpath
from collections.abc import Iterator, Mapping, Sequence

from grader.model.anchors import anchor_at
from grader.model.decisions import HASH_LENGTH, Change, Decision, same_person, score_change
from grader.model.errors import UsageError
from grader.model.flags import LASTING
from grader.model.opinions import bearing_on, opinions
from grader.model.results import Result, Summary
from grader.model.submission import name_of_line
from grader.scoring import accepted_repair
from grader.views.findings import findings
from grader.views.review.desk import Desk
from grader.views.review.names import BLOT
from grader.views.review.queues import MISTAKE
from grader.views.summary import group_name

Asked = Mapping[str, str]


def carry_out(desk: Desk, student: Summary, asked: Asked) -> str:
    """Save the decisions for one action, and return what to say."""
    if desk.has_saved(asked["batch"]):
        return "Saved."
    if asked["hash"] != student["hash"][:HASH_LENGTH]:
        raise UsageError(
            "This work has been replaced since it was shown. Copy your text, and reload."
        )
    item = asked.get("item") or None
    if item and item not in student["scores"]:
        raise UsageError("That item was not graded for this student. Reload the page.")
    if desk.hide_names and BLOT in asked.get("text", ""):
        raise UsageError("The text has a blot in it, which the student would see. Take that out.")
    if asked["action"] == "everyone":
        return _to_everyone(desk, asked)
    changes = _ACTIONS[asked["action"]](desk, student, asked)
    decisions = desk.decisions(asked["batch"], ((student, change) for change in changes))
    ticks = asked["action"] == "tick"
    disputed = ticks and _in_conflict(student, item)
    if disputed and not _in_conflict(desk.course.result(student["id"], decisions), item):
        raise UsageError("That would end the conflict without a choice. Choose a side to keep.")
    trouble = desk.save(decisions)
    after, scores = desk.students[student["id"]], ticks or decisions[-1]["kind"] == "score"
    finals = [change for change in after["overrides"] if change["item"] is None]
    if scores and _in_conflict(after, item):
        return f"Saved, but it is in conflict, and does not count until someone chooses.{trouble}"
    if asked.get("off") and asked.get("deduction") and after["scores"] == student["scores"]:
        return f"Saved, but the score stays as it was.{trouble}"
    if scores and item and finals:
        return f"Saved, but the final score that {finals[-1]['author']} set stands.{trouble}"
    return f"Saved.{trouble}"


def _in_conflict(student: Summary | Result, item: str | None) -> bool:
    return any(change["item"] == item and change.get("disputed") for change in student["overrides"])


def ticks_shown(item: str, decisions: Sequence[Decision], hash: str, author: str) -> list[Decision]:
    """Return the ticks that a reviewer sees as made: their own, or else those that all agree on."""
    held = opinions(item, decisions, hash)
    own = [one for one in held if same_person(one.last["author"], author)]
    sides = {frozenset(one.deductions) if one.ticks else None for one in own or held}
    if len(sides) != 1 or None in sides:
        return []
    return [tick for one in held if frozenset(one.deductions) in sides for tick in one.ticks]


def _seen(desk: Desk, student: Summary, asked: Asked) -> list[Decision]:
    """Return the decisions on the item that were there when the page was drawn."""
    on_item = bearing_on(asked.get("item") or None, desk.course.standing(student["id"]))
    return [one for one in on_item if one["id"] in asked["seen"].split()]


def _tick(desk: Desk, student: Summary, asked: Asked) -> Iterator[Change]:
    """A deduction, or with none the word that the item is marked. A second time takes it off."""
    item, deduction = asked["item"], asked.get("deduction")
    for last, ticks in opinions(item, desk.course.standing(student["id"]), student["hash"]):
        if not ticks and same_person(last["author"], desk.author):
            raise UsageError(
                f"A tick cannot count, since your score of {last['score']} stands in place of "
                "ticks. Remove that score first, or set another."
            )
    shown = ticks_shown(item, _seen(desk, student, asked), student["hash"], desk.author)
    if asked.get("off"):
        same = [
            one["id"]
            for one in shown
            if one.get("deduction") == deduction and one["kind"] != "choice"
        ]
        if not same:
            raise UsageError("That has been taken off already. Reload the page.")
        yield {"kind": "remove", "replaces": same}
        return
    if deduction and not any("deduction" in one for one in shown):
        # Another's word that there is nothing to deduct is contradicted, not added to.
        shown = [one for one in shown if same_person(one["author"], desk.author)]
    kind = {"kind": "deduction", "deduction": deduction} if deduction else {"kind": "done"}
    yield {**kind, "item": item, "replaces": [one["id"] for one in shown]}


def _score(desk: Desk, student: Summary, asked: Asked) -> Iterator[Change]:
    typed = asked["score"].strip().replace(",", ".")
    digits = typed.replace(".", "", 1)
    score = float(typed) if digits.isascii() and digits.isdigit() else -1  # which is refused
    yield _own_score(desk, student, asked, score, asked["text"])


def _accept(desk: Desk, student: Summary, asked: Asked) -> Iterator[Change]:
    result = desk.course.result(student["id"])
    item = next(item for item in result["items"] if item["id"] == asked["item"])
    if not (repair := item["repair"]):
        raise UsageError("There is no longer a repair to accept. Reload the page.")
    source = result.get("code", {}).get(repair["file"], "")
    where = name_of_line(posixpath.basename(repair["file"]), repair["line"], source)
    score = accepted_repair(item, desk.course.header.get("slip_costs", 0))
    edits = "One small edit, at" if item["edits"] == 1 else "Two small edits, from"
    yield _own_score(desk, student, asked, score, f"{edits} {where}, would mend this.")


def _own_score(desk: Desk, student: Summary, asked: Asked, score: float, reason: str) -> Change:
    item = asked.get("item") or None
    earlier = bearing_on(item, desk.course.standing(student["id"]))
    own = (
        one for one in earlier if one["kind"] == "score" and same_person(one["author"], desk.author)
    )
    change = score_change(item, score, reason, desk.course.header)
    return change | {"replaces": [one["id"] for one in own]}


def _keep(desk: Desk, student: Summary, asked: Asked) -> Iterator[Change]:
    """End a conflict by making one side one's own."""
    item = asked.get("item") or None
    held = opinions(item, desk.course.standing(student["id"]), student["hash"])
    chosen = next((one for one in held if one.last["id"] == asked["mark"]), None)
    seen = [one["id"] for one in _seen(desk, student, asked)]
    if not chosen or any(one.last["id"] not in seen for one in held):
        raise UsageError("Someone has changed or settled this already. Reload the page.")
    if chosen.ticks:
        yield from (
            {"kind": "deduction", "item": item, "deduction": id} for id in sorted(chosen.deductions)
        )
        yield {"kind": "choice", "item": item, "replaces": seen}
    else:
        same = ("kind", "item", "score", "out_of", "text", "bonus", "absent")
        yield {key: value for key, value in chosen.last.items() if key in same} | {"replaces": seen}


def _comment(desk: Desk, student: Summary, asked: Asked) -> Iterator[Change]:
    change: Change = {"kind": "comment", "text": asked["text"].strip()}
    if asked.get("line"):
        files = desk.course.folder.sources.code(student["hash"]) or {}
        file, source = list(files.items())[int(asked["file"])]
        change["anchor"] = anchor_at(file, source, int(asked["line"]))
    yield change


def _to_everyone(desk: Desk, asked: Asked) -> str:
    """The comment goes to the whole class, at each one's own suspect line, unless they have it."""
    mistake, text = asked["queue"].removeprefix(MISTAKE), asked["text"].strip()
    if not (asked["queue"].startswith(MISTAKE) and (students := desk.in_the_class(asked["queue"]))):
        raise UsageError("Choose the queue of a mistake first.")
    changes = []
    for student in students:
        result = desk.course.result(student["id"])
        finding = next(one for one in findings(result) if group_name(one) == mistake)
        change: Change = {"kind": "comment", "item": finding.item["id"], "text": text}
        if any(change.items() <= one.items() for one in desk.course.standing(student["id"])):
            continue
        places = [finding.check.get("focus"), *finding.item["suspects"], finding.check]
        files = desk.course.folder.sources.code(student["hash"]) or {}
        for place in places:
            if place and (file := place["file"]) in files and file and place["line"]:
                change["anchor"] = anchor_at(file, files[file], place["line"])
                break
        changes.append((student, change))
    trouble, had = desk.save(desk.decisions(asked["batch"], changes)), len(students) - len(changes)
    if not had:
        return f"Saved for all {len(students)}.{trouble}"
    return f"Saved for {len(changes)} of the {len(students)}. {had} had it already.{trouble}"


def _settle(desk: Desk, student: Summary, asked: Asked) -> Iterator[Change]:
    if asked["flag"] in LASTING or asked["flag"] not in student["flags"]:
        raise UsageError("That flag cannot be settled. It goes when its cause does.")
    yield {"kind": "settle", "flag": asked["flag"]}


def _remove(desk: Desk, student: Summary, asked: Asked) -> Iterator[Change]:
    """Remove a comment with its repeats, or a score with its author's earlier ones."""
    decisions = desk.course.standing(student["id"])
    if not (chosen := next((one for one in decisions if one["id"] == asked["mark"]), None)):
        raise UsageError("That has been removed already. Reload the page.")
    keys = (
        ("kind", "item", "author")
        if chosen["kind"] == "score"
        else ("kind", "item", "text", "anchor")
    )
    same = [one["id"] for one in decisions if all(one.get(key) == chosen.get(key) for key in keys)]
    yield {
        "kind": "remove",
        "replaces": same if chosen["kind"] in ("score", "comment") else [chosen["id"]],
    }


_ACTIONS = {
    **{"comment": _comment, "tick": _tick, "score": _score, "accept": _accept},
    **{"keep": _keep, "settle": _settle, "remove": _remove},
}
