"""What in a result still needs a person: stale marks, open flags, and a score that is held back."""

from grader.model.decisions import Decision, is_about_other_work
from grader.model.facts import Rubric
from grader.model.flags import (
    ABOUT_THE_SCORE,
    AWAITING,
    CONFLICT,
    LASTING,
    LATE_DAYS_UNSPENT,
    MARKS_STALE,
    NO_WORK,
    OVERRIDE_STALE,
    add_flag,
    needing_a_look,
)
from grader.model.opinions import opinions
from grader.model.results import Result
from grader.model.text import plural


def flag_stale_marks(result: Result, decisions: list[Decision], rubric: Rubric) -> None:
    """Flag decisions that were made on other work, or on another rubric."""
    reasons = []
    older = [
        one
        for one in decisions
        if one["kind"] == "comment" and is_about_other_work(one, result["hash"])
    ]
    if older:
        authors = ", ".join(sorted({one["author"] for one in older}))
        reasons.append(f"{plural(len(older), 'comment')} by {authors} came before the change.")
    if lost := [one for one in result["comments"] if "code" in one and "line" not in one]:
        reasons.append(f"{plural(len(lost), 'comment')} can no longer be put at a line.")
    scored = {change["item"] for change in result["overrides"]}
    reasons += [
        f"{item['id']} was marked for earlier work."
        for item in result["items"]
        if item.get("marked_earlier") and item["id"] not in scored
    ]
    rules = {rule["id"]: rule for rule in rubric.items if result["items"]}
    for one in decisions:
        if one["kind"] == "comment" or "item" not in one:
            continue
        if not (rule := rules.get(one["item"])):
            reasons.append(f"A mark on {one['item']} does not count: no such item was graded.")
        elif "deduction" in one and all(d["id"] != one["deduction"] for d in rule["deductions"]):
            reasons.append(f"The deduction {one['deduction']} is no longer in the rubric.")
    for reason in reasons:
        add_flag(result, MARKS_STALE, reason)


def settle_flags(result: Result, decisions: list[Decision], raised_in: dict[str, set[str]]) -> None:
    """A flag is settled by a word from a person, or by a score of theirs that answers it."""
    scorers = {
        change["item"]: change["author"]
        for change in result["overrides"]
        if result["hash"].startswith(change["submission"]) and not change.get("disputed")
    }
    for flag in result["flags"]:
        items = sorted(raised_in.get(flag, ()))
        if None in scorers and (items or flag in ABOUT_THE_SCORE):
            result["settled"][flag] = scorers[None]
        elif items and all(item in scorers for item in items):
            result["settled"][flag] = scorers[items[0]]
    for one in decisions:
        settles = one["kind"] == "settle" and one["flag"] not in LASTING
        if settles and not is_about_other_work(one, result["hash"]):
            result["settled"][one["flag"]] = one["author"]


def withhold(result: Result, decisions: list[Decision]) -> None:
    """Say why the score is not yet fit to go on a record, if it is not."""
    open_flags = needing_a_look(result)
    scored = {change["item"] for change in result["overrides"]}
    held_down = any(
        (OVERRIDE_STALE if item["id"] in scored else MARKS_STALE) in open_flags
        for item in result["items"]
        if item.get("marked_earlier") and item["score"] < item["max_score"] and None not in scored
    )
    finals = opinions(None, decisions, result["hash"])
    set_while_absent = any(one.last["submission"] == NO_WORK for one in finals)
    reasons = {
        "Not graded": result["score"] is None,
        "Two people's scores are in conflict": CONFLICT in open_flags,
        "Work has come since a score was set for having none (remove or repeat the override)": (
            set_while_absent and OVERRIDE_STALE in open_flags
        ),
        "The code reaches into the tests (settle the flag in `review`)": (
            "reaches-into-tests" in open_flags
        ),
        "An answer made the referee raise (mend that, or settle the flag in `review`)": (
            "unusable-answer" in open_flags
        ),
        "Graded for other points than the rubric now has (grade their download again)": (
            "other-points" in open_flags
        ),
        "Free late days are still to be spent (run `term`)": LATE_DAYS_UNSPENT in open_flags,
        "Awaiting review": AWAITING in result["flags"],
        "Points were taken off earlier work (mark it again, or settle the flag)": held_down,
    }
    result["withheld"] = next((why for why, holds in reasons.items() if holds), "")
