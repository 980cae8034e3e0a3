"""Turns what happened in the sandbox into points and messages."""

import platform

from grader.core.assignment import Check, Item
from grader.core.checks import Case, Trace
from grader.core.points import percent_of, total
from grader.core.results import CheckResult, ItemResult, Result, Run
from grader.core.submission import Discovery, Submission
from grader.core.text import clean
from grader.grading.plan import Plan
from grader.grading.running import Outcome, Outcomes


def new_result(submission: Submission, plan: Plan) -> Result:
    """Return the result of a submission that has not been graded."""
    return {
        "id": submission.id,
        "score": None,
        "max_score": plan.max_score,
        "raw_score": None,
        "penalty": 0,
        "penalty_percent": 0,
        "flags": [],
        "notes": [],
        "remarks": [],
        "overrides": [],
        "identity": {},
        "hash": submission.hash,
        "guards": [],
        "python": platform.python_version(),
        "items": [],
    }


def score_items(plan: Plan, outcomes: Outcomes, found: Discovery) -> list[ItemResult]:
    """Return each item's result, for those of its checks that were run."""
    ran: dict[str, list[tuple[Check, Outcome]]] = {}
    for planned in plan.checks:
        ran.setdefault(planned.item.id, []).append((planned.check, outcomes[planned.key]))
    items = (item for item in plan.assignment.items if item.id in ran)
    return [_score_item(item, ran[item.id], found, plan) for item in items]


def _score_item(
    item: Item, ran: list[tuple[Check, Outcome]], found: Discovery, plan: Plan
) -> ItemResult:
    checks = [_score_check(check, outcome, found, plan) for check, outcome in ran]
    earned = total(check["score"] for check in checks)
    gates = [percent_of(item.points, check.gate) for check, outcome in ran if not outcome.passed]
    score = max(0, total([earned, -total(gates)]))
    public = [run for check in checks for run in check["runs"] if "printed" in run]
    public.sort(key=lambda run: "failure" not in run)
    return {
        "id": item.id,
        "title": item.title,
        "score": score,
        "max_score": total(check.points for check, _ in ran),
        "before_gate": earned,
        "graded": score,
        "printed": "".join(text for _, text in public[0]["printed"]) if public else "",
        "checks": checks,
    }


def _score_check(check: Check, outcome: Outcome, found: Discovery, plan: Plan) -> CheckResult:
    result: CheckResult = {
        "id": check.id,
        "title": check.title,
        "verdict": "passed",
        "score": check.points if outcome.passed else 0,
        "max_score": check.points,
        "message": "",
        "mistake": "",
        "hint": "",
        "file": None,
        "line": None,
        "steps": None,
        "cap": None,
        "runs": [_record(case, trace, plan) for case, trace in outcome.runs],
    }
    counted = [trace for case, trace in outcome.runs if trace.cap and not case.hidden]
    shown = max(counted, key=lambda trace: (trace.steps or 0) / (trace.cap or 1), default=None)
    if failure := outcome.failure:
        case, trace = outcome.runs[-1]
        result["runs"][-1]["failure"] = clean(failure.message)
        result["verdict"] = "error" if failure.fault else "failed"
        result["mistake"] = failure.mistake
        result["hint"] = "" if failure.fault else check.hint
        if place := found.places.get(check.kind.role):
            result["file"], result["line"] = place.file, place.line
        if case.hidden:
            result["message"] = f"On a hidden {case.sort}: {failure.mistake}."
        else:
            result["message"], shown = clean(failure.message), trace
            if failure.fault and not trace.walk:  # it never set off
                shown = None
            if failure.file:
                result["file"], result["line"] = failure.file, failure.line
    elif outcome.unmet:
        result["verdict"] = "skipped"
        result["message"] = f"Not counted until `{outcome.unmet}` passes."
    if shown:
        result["steps"], result["cap"] = shown.steps, shown.cap
    return result


def _record(case: Case, trace: Trace, plan: Plan) -> Run:
    run: Run = {"case": case.name}
    if case.hidden:
        run["hidden"] = True
    elif trace.printed:
        run["printed"] = _capped(trace.printed, plan.keep_printed)
    if trace.steps is not None:
        run["steps"] = trace.steps
    if trace.cap is not None:
        run["cap"] = trace.cap
    if trace.walk:
        run["walk"] = trace.walk
    if trace.wrong is not None:
        run["wrong"] = trace.wrong
    board = trace.board or case.board
    if board and board != plan.boards.get(case.name):
        run["board"] = board
    return run


def _capped(printed: list[tuple[int, str]], room: int) -> list[tuple[int, str]]:
    kept = []
    for step, text in printed:
        if room > 0:
            kept.append((step, text[:room]))
        room -= len(text)
    return kept
