"""Runs the work as it is. Only where it cannot be found, loaded or finished is a copy tried."""

from collections.abc import Sequence
from dataclasses import replace

from grader.languages.runner import Runner
from grader.model.checks import Failure
from grader.model.language import Loader
from grader.model.submission import Discovery, Pardon
from grader.running.checking import Outcome, Outcomes, run_checks
from grader.running.plan import Plan, PlannedCheck

_MOST_COPIES = 100  # each with one more change than the last
_FOR_A_HIDDEN_CASE = "Hidden tests were run without a name that you lack, or with your nearest one."


def run_forgiving(
    checks: Sequence[PlannedCheck],
    found: Discovery,
    plan: Plan,
    runner: Runner,
    outcomes: Outcomes,
    copies_left: int = _MOST_COPIES,
) -> None:
    """Set the outcome of each check: that of a forgiven copy, unless that is no better."""
    run_checks(checks, found, plan, runner, outcomes)
    wanting: dict[tuple[tuple[Pardon, ...], bool], list[PlannedCheck]] = {}
    for planned in checks if plan.assignment.forgive and copies_left else ():
        outcome = outcomes[planned.key]
        assert outcome.loader
        for case, _, failure in outcome.failed:
            if pardons := pardons_for(planned, failure, case.hidden, outcome.loader):
                wanting.setdefault((pardons, case.hidden), []).append(planned)
                break
    for (pardons, _), some in wanting.items():
        some, second = _with_those_held_back(some, checks, outcomes), dict(outcomes)
        run_forgiving(some, found.forgiven(pardons), plan, runner, second, copies_left - 1)
        for planned in some:
            if _replaces(second[planned.key], outcomes[planned.key], planned, pardons):
                outcomes[planned.key] = second[planned.key]


def pardons_for(
    planned: PlannedCheck, failure: Failure, hidden: bool, loader: Loader
) -> tuple[Pardon, ...]:
    """Return the next changes to try for a check that has failed so."""
    found = loader.found
    pardons = [one for role in planned.check.kind.roles for one in found.misnamed.get(role, ())]
    if not pardons and failure.forgivable:
        pardons = loader.pardons(failure, hidden)
        if remedy := failure.remedy:
            quotes_the_case = hidden and remedy.name
            pardons = [replace(remedy, note=_FOR_A_HIDDEN_CASE) if quotes_the_case else remedy]
    return tuple(pardon for pardon in pardons if pardon not in found.pardons)


def version_to_explain(found: Discovery, outcomes: Sequence[Outcome]) -> Discovery:
    """Return the work with all that these checks were forgiven.

    A statement whose loss they still fail by is put back, since the mistake is in it.
    """
    causes = {run.failure.cause_key for outcome in outcomes for run in outcome.failed}
    pardons = (
        one for outcome in outcomes if outcome.loader for one in outcome.loader.found.pardons
    )
    return found.forgiven(
        one for one in pardons if not (one.cause and one.cause.cause_key in causes)
    )


def _with_those_held_back(
    some: list[PlannedCheck], checks: Sequence[PlannedCheck], outcomes: Outcomes
) -> list[PlannedCheck]:
    keys = {planned.key for planned in some}
    for planned in checks:
        if (planned.item.id, outcomes[planned.key].unmet) in keys:
            keys.add(planned.key)
    return [planned for planned in checks if planned.key in keys]


def _replaces(
    new: Outcome, old: Outcome, planned: PlannedCheck, pardons: tuple[Pardon, ...]
) -> bool:
    """If both earn the same, the copy stands only where it shows what else is wrong."""
    gained, had = _credit(new, planned), _credit(old, planned)
    if gained != had:
        return gained > had
    same = new.failure and old.failure and new.failure.cause_key == old.failure.cause_key
    return not same and new.unmet != (old.unmet or "") and pardons[0].sort != "skip pauses"


def _credit(outcome: Outcome, planned: PlannedCheck) -> tuple[bool, bool, float]:
    earned = outcome.share
    if planned.check.kind.scores_each_case and not outcome.unmet:
        failed = {id(run.trace) for run in outcome.failed}
        earned = 0
        for case, trace in outcome.runs:
            if trace.earned is not None:
                earned += trace.earned
            elif id(trace) not in failed:
                earned += case.weight
    return outcome.may_pass and not outcome.failed, outcome.may_pass, earned
