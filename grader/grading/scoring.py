"""Turns what happened in the sandbox into points and messages."""

import platform

from grader.core.assignment import Check
from grader.core.checks import Case, Failure, Trace
from grader.core.points import from_hundredths, percent_of, total
from grader.core.results import CheckResult, ItemResult, Result, Run
from grader.core.submission import Discovery, Submission
from grader.core.text import clean
from grader.grading.explaining import Explanation
from grader.grading.plan import Plan, PlannedCheck
from grader.grading.running import Outcome, Outcomes

_MOST_SHARE = 0.75  # of its points, for a check that does not pass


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


def score_item(
    planned: list[PlannedCheck], outcomes: Outcomes, why: Explanation, found: Discovery, plan: Plan
) -> ItemResult:
    """Return an item's result: what its checks earn, at least what a slip leaves, less any gate."""
    item, slip_costs = planned[0].item, plan.assignment.slip_costs
    ran = [(one.check, outcomes[one.key]) for one in planned]
    checks = [_score_check(check, outcome, found, plan) for check, outcome in ran]
    most, earned = total(check.points for check, _ in ran), total(c["score"] for c in checks)
    if why.repair and slip_costs is not None:
        earned = max(earned, total([most, -percent_of(most, slip_costs)]))
    gates = [percent_of(item.points, check.gate) for check, outcome in ran if not outcome.passed]
    score = max(0, total([earned, -total(gates)]))

    public = {o.shown.failure.cause_key for _, o in ran if o.shown and not o.shown.case.hidden}
    for check, (_, outcome) in zip(checks, ran, strict=True):
        if outcome.shown and outcome.shown.failure.cause_key in public:  # so it tells nothing new
            check["cause"] = clean(outcome.shown.failure.cause_key)
        if check["id"] in why.focus and "cause" in check:
            check["focus"] = why.focus[check["id"]]
        if why.repair and "cause" in check and check["max_score"]:
            check["cause"] = f"{item.id}: one slip"
    printing = [run for check in checks for run in check["runs"] if "printed" in run]
    printing.sort(key=lambda run: "failure" not in run)
    return {
        "id": item.id,
        "title": item.title,
        "score": score,
        "max_score": most,
        "before_gate": earned,
        "graded": score,
        "printed": "".join(text for _, text in printing[0]["printed"]) if printing else "",
        "checks": checks,
        "suspects": [{"file": file, "line": line} for file, line in why.suspects],
        "repair": why.repair.as_repair() if why.repair else None,
        "slip": bool(why.repair),
    }


def _score_check(check: Check, outcome: Outcome, found: Discovery, plan: Plan) -> CheckResult:
    share = 1 if outcome.passed else min(max(outcome.share, 0), _MOST_SHARE)
    earned = percent_of(check.points, int(100 * share))
    if check.kind.shares_points and outcome.failed:
        passed = len(outcome.runs) - len(outcome.failed)
        earned = from_hundredths(round(100 * check.points) * passed // len(outcome.runs))
    result: CheckResult = {
        "id": check.id,
        "title": check.title,
        "verdict": "passed",
        "score": earned,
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
    nearest = max(counted, key=lambda trace: (trace.steps or 0) / (trace.cap or 1), default=None)
    if outcome.failure and outcome.shown:
        failures = {id(trace): failure for _, trace, failure in outcome.failed}
        for run, (_, trace) in zip(result["runs"], outcome.runs, strict=True):
            if id(trace) in failures:
                run["failure"] = clean(failures[id(trace)].message)
        if place := found.places.get(check.kind.role):
            result["file"], result["line"] = place.file, place.line
        case, trace, failure = outcome.shown
        if outcome.look_alike:
            result["runs"].append(_record(case, trace, plan))
            result["runs"][-1].update({"failure": clean(failure.message), "extra": True})
        _word(result, check, outcome, failure)
        if not case.hidden:
            nearest = None if failure.fault and not trace.walk else trace  # None: it never set off
    elif outcome.unmet:
        result["verdict"] = "skipped"
        result["message"] = f"Not {'run' if share else 'counted'} until `{outcome.unmet}` passes."
    if nearest:
        result["steps"], result["cap"] = nearest.steps, nearest.cap
    return result


def _word(result: CheckResult, check: Check, outcome: Outcome, failure: Failure) -> None:
    """Say why the check failed. Of a hidden case, only its sort and the mistake are told."""
    failed = outcome.failed[0].case
    count = (
        f"{len(outcome.failed)} of {len(outcome.runs)} {failed.sort}s failed. "
        * check.kind.shares_points
    )
    result["verdict"] = "error" if failure.fault else "failed"
    result["mistake"] = failure.mistake
    result["hint"] = "" if failure.fault else check.hint_for(failure.mistake)
    if failed.hidden and not outcome.look_alike:
        result["message"] = f"{count}On a hidden {failed.sort}: {failure.mistake}."
        result["cause"] = failure.mistake
        return
    lead = f"A hidden {failed.sort} failed, and so does this one of the same kind. " * failed.hidden
    result["message"], result["cause"] = (
        count + lead + clean(failure.message),
        clean(failure.cause_key),
    )
    if failure.file:
        result["file"], result["line"] = failure.file, failure.line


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
    if trace.title is not None:
        run["title"] = trace.title
    if trace.details:
        run["details"] = trace.details
    if trace.flaw:
        run["flaw"] = trace.flaw
    if trace.expected:
        run["expected"] = trace.expected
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
