"""Turns what happened in the sandbox into runs: plain data, with no points in it."""

from typing import Any

from grader.model.checks import Case, Failure, Trace
from grader.model.facts import Run, Runs, waiting_for
from grader.model.flags import Flag, with_reasons
from grader.model.results import CaseRun
from grader.model.text import clean
from grader.running.checking import Outcome
from grader.running.plan import Plan, PlannedCheck


def still_to_run(known: Runs, plan: Plan) -> list[PlannedCheck]:
    """Return the checks that are new or changed, and those needed to explain their items again."""
    waiting = []
    for item in plan.item_ids:
        why = known["items"].get(plan.hashes[item])
        if not why or why.get("beside", plan.hash) != plan.hash:
            for planned in plan.checks_of(item):
                seen = known["checks"].get(plan.hashes[planned.key])
                # A repair is tried with all that the item's checks were forgiven.
                plain = (
                    seen and seen["verdict"] == "passed" and "forgiven" not in dict(seen["flags"])
                )
                waiting += [] if plain else [planned]
    return waiting


def check_seen(planned: PlannedCheck, outcome: Outcome, plan: Plan) -> Run:
    """Return how a check went. Of a hidden case, a student learns only its sort and mistake."""
    public = [trace for case, trace in outcome.runs if not case.hidden]
    assert outcome.loader
    found, said = outcome.loader.found, outcome.said
    if not planned.check.kind.runs_code:
        found = found.renamed()  # which is what it has read
    told = ((pardon.note, pardon.cause and pardon.cause.message) for pardon in found.pardons)
    forgiven = list(dict.fromkeys(text for pair in told for text in pair if text))
    raised = (flag for case, t in outcome.runs for flag in t.flags if _may_be_told(flag, case))
    seen: Run = {
        "verdict": "passed",
        "share": outcome.share,
        "message": "",
        "mistake": "",
        "cause": "",
        "root": "",
        "public": False,
        "file": None,
        "line": None,
        "steps": None,
        "cap": None,
        "runs": [_record(case, trace, plan) for case, trace in outcome.runs],
        "notes": [*forgiven, *said.notes, *(note for trace in public for note in trace.notes)],
        "remarks": said.remarks,
        "flags": with_reasons([*(Flag("forgiven", n) for n in forgiven), *said.flags, *raised]),
        "guards": outcome.guards,
        "shows": sorted({run.failure.once for run in outcome.failed if not run.case.hidden} - {""}),
        "excused_by": sorted({run.failure.once for run in outcome.failed if outcome.may_pass}),
    }
    counted = (trace for trace in public if trace.cap)
    nearest = max(counted, key=lambda trace: (trace.steps or 0) / (trace.cap or 1), default=None)
    if outcome.shown:
        failures = {id(trace): failure for _, trace, failure in outcome.failed}
        for run, (_, trace) in zip(seen["runs"], outcome.runs, strict=True):
            if id(trace) in failures:
                run["failure"] = clean(failures[id(trace)].message)
                if planned.check.kind.scores_each_case:
                    run["mistake"] = failures[id(trace)].mistake
        if place := found.places.get(planned.check.kind.role):
            seen["file"], seen["line"] = place.file, place.line
        case, trace, failure = outcome.shown
        if outcome.look_alike:
            seen["runs"].append(_record(case, trace, plan))
            seen["runs"][-1].update({"failure": clean(failure.message), "extra": True})
        _word(seen, planned, outcome, failure)
        if not case.hidden:
            nearest = None if failure.fault and not trace.walk else trace  # None: it never set off
    elif outcome.unmet:
        seen["verdict"] = "skipped"
        seen["message"] = waiting_for(outcome.unmet, outcome.share)
    if nearest:
        seen["steps"], seen["cap"] = nearest.steps, nearest.cap
    return seen


def _may_be_told(flag: str, case: Case) -> bool:
    """A student sees their flags, so one from a hidden case counts only if it has a reason."""
    return not case.hidden or bool(getattr(flag, "reason", ""))


def _word(seen: Run, planned: PlannedCheck, outcome: Outcome, failure: Failure) -> None:
    failed, count = outcome.failed[0].case, ""
    if planned.check.kind.scores_each_case:
        count = f"{len(outcome.failed)} of {len(outcome.runs)} {failed.sort}s failed. "
    seen["verdict"] = "error" if failure.fault else "failed"
    seen["mistake"], seen["root"] = failure.mistake, clean(failure.cause_key)
    if count and not failure.fault:  # that two tests both fail says nothing of why
        seen["root"] = f"{failure.mistake} in {planned.check.id}"
    if failed.hidden and not outcome.look_alike:
        seen["message"] = f"{count}On a hidden {failed.sort}: {failure.mistake}."
        seen["cause"] = f"{failure.mistake} in {planned.check.id}" if count else failure.mistake
        if count and any(run.failure.cause_key != failure.cause_key for run in outcome.failed):
            seen["root"] = seen["cause"]  # no one public failure explains them all
        return
    lead = ""
    if failed.hidden:
        lead = f"A hidden {failed.sort} failed, and so does this one of the same kind. "
    seen["message"] = count + lead + clean(failure.message)
    seen["cause"], seen["public"] = seen["root"], True
    if failure.file:
        seen["file"], seen["line"] = failure.file, failure.line


def _record(case: Case, trace: Trace, plan: Plan) -> CaseRun:
    run: Any = {"case": case.name}
    if case.hidden:
        run["hidden"] = True
    elif trace.printed:
        run["printed"] = _capped(trace.printed, plan.keep_printed)
    if case.weight != 1:
        run["weight"] = case.weight
    if case.visibility:
        run["visibility"] = case.visibility
    for key in ("steps", "cap", "wrong", "title", "earned"):
        if (value := getattr(trace, key)) is not None:
            run[key] = value
    for key in ("walk", "details", "transcript", "calls", "flaw", "expected"):
        if value := getattr(trace, key):
            run[key] = value
    board = trace.board or case.board
    if board and board != plan.boards.get(case.name):
        run["board"] = board
    recorded: CaseRun = run
    return recorded


def _capped(printed: list[tuple[int, str]], room: int) -> list[tuple[int, str]]:
    kept = []
    for step, text in printed:
        if room > 0:
            kept.append((step, text[:room]))
        room -= len(text)
    return kept
