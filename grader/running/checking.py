"""Runs a plan's cases on one submission, and records what happened. It gives no points."""

from collections.abc import Iterable, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from grader.languages.runner import Runner
from grader.languages.student import SandboxedStudent
from grader.model.checks import Case, Failure, Trace
from grader.model.language import Loader, Said
from grader.model.submission import Discovery
from grader.running.plan import Key, Plan, PlannedCheck

_PUBLIC_SEEDS = 20  # on which a failure that only a hidden case shows is looked for
# A share that is this much lower on hidden cases was learnt by heart, and the lower one counts.
_SHARE_TOLERANCE = 0.35


class FailedRun(NamedTuple):
    case: Case
    trace: Trace
    failure: Failure

    @property
    def excusable(self) -> bool:
        """Whether scoring may excuse it, as a mistake that has cost once already."""
        return bool(self.case.hidden and self.failure.once)


@dataclass
class Outcome:
    """How one check went. It stops at its first failure, unless its cases share its points."""

    loader: Loader | None = None  # of the version of the work that was run
    runs: list[tuple[Case, Trace]] = field(default_factory=list)
    failed: list[FailedRun] = field(default_factory=list)
    unmet: str | None = None  # a check that had to pass first
    share: float = 0  # of its points that it earns if it does not pass
    look_alike: FailedRun | None = None  # a public case that fails as the hidden one does
    said: Said = field(default_factory=Said)
    guards: list[str] = field(default_factory=list)

    @property
    def failure(self) -> Failure | None:
        """The first."""
        return self.failed[0].failure if self.failed else None

    @property
    def may_pass(self) -> bool:
        """Whether nothing has gone wrong that scoring could not excuse."""
        return not self.unmet and all(run.excusable for run in self.failed)

    @property
    def shown(self) -> FailedRun | None:
        """The failure to explain: a public one if there is any."""
        return self.look_alike or next(iter(self.failed), None)


Outcomes = dict[Key, Outcome]


def run_checks(
    checks: Sequence[PlannedCheck], found: Discovery, plan: Plan, runner: Runner, outcomes: Outcomes
) -> None:
    """Set the outcomes of these checks, on one version of the work."""
    with closing(runner.student(found, plan.keep_printed)) as student:
        outcomes |= {planned.key: Outcome(student.loader) for planned in checks}
        # Nothing that a child says after its first hidden case may reach the student, so every
        # public case, of every item, comes first.
        for hidden in (False, True):
            for planned in checks:
                _run_cases(planned, student, outcomes, hidden, plan.is_watched)
        _measure_shares(checks, student, outcomes, plan.seed)
        student.close()  # a new child has seen nothing hidden
        if plan.explains:
            _find_look_alikes(checks, student, outcomes)


def _run_cases(
    planned: PlannedCheck,
    student: SandboxedStudent,
    outcomes: Outcomes,
    hidden: bool,
    watched: bool,
) -> None:
    """Add to the outcome the public cases, or the hidden ones, if the check may still pass."""
    outcome, kind = outcomes[planned.key], planned.check.kind
    for need in planned.check.needs:
        if outcome.may_pass and not outcomes.get((planned.item.id, need), outcome).may_pass:
            outcome.unmet = need
    for case in planned.cases if not outcome.unmet else ():
        if case.hidden == hidden and (
            kind.scores_each_case or not outcome.failed or outcome.may_pass
        ):
            outcome.runs.append((case, trace := Trace(in_full=watched)))
            if failure := run_case((planned.key, hidden), planned, case, student, trace):
                outcome.failed.append(FailedRun(case, trace, failure))
    outcome.failed.sort(key=lambda run: run.excusable)
    if outcome.runs and kind.runs_code:
        said = student.loader.said_of(kind.roles)
        outcome.said = replace(said, notes=outcome.said.notes) if hidden else said
        outcome.guards = student.guards


def run_case(
    turn: object, planned: PlannedCheck, case: Case, student: SandboxedStudent, trace: Trace
) -> Failure | None:
    """Return how the case failed, if it did. Only cases of one `turn` can affect each other."""
    student.turn_to(turn, planned.check.kind, planned.driver, case)
    try:
        planned.check.kind.judge(case, student, trace)
    except Failure as failure:
        if (
            not failure.file or failure.file not in student.found.files
        ):  # a check may pass on a child's word
            failure.file = failure.line = None
        elif not 0 < (failure.line or 0) <= student.found.files[failure.file].count("\n") + 1:
            failure.line = 1
        role = planned.check.kind.role
        lack = student.found.missing_methods.get(role)
        # With several methods, another than the missing one may be wrong.
        explains = lack and (len(student.roles[role].methods) < 2 or failure.fault)
        if lack and explains and not (failure.cause and failure.cause.kind == "syntax"):
            missing = Failure(lack, "a method missing or misplaced", fault=True)
            missing.cause = failure.cause if failure.stops_loading else None
            return missing
        return failure
    return None


def _measure_shares(
    checks: Iterable[PlannedCheck], student: SandboxedStudent, outcomes: Outcomes, seed: str | None
) -> None:
    """Give each check that may not pass its share. Public cases decide, so that no seed does."""
    student.end_turn()
    student.keeps_memo = True  # each share is measured from a clean start, whichever check asks
    in_doubt: set[Key] = set()
    for planned in checks:
        outcome, kind = outcomes[planned.key], planned.check.kind
        needs = {(planned.item.id, need) for need in planned.check.needs}
        if outcome.failed or outcome.unmet or needs & in_doubt:
            in_doubt.add(planned.key)
            student.turn_to((planned.key, "share"), kind, planned.driver)
            with suppress(Failure):  # as when the code cannot be loaded
                public = kind.share(student, None, outcome.failure)
                worth_a_test = seed and public > _SHARE_TOLERANCE
                hidden = kind.share(student, seed, outcome.failure) if worth_a_test else public
                outcome.share = hidden if hidden < public - _SHARE_TOLERANCE else public
    student.keeps_memo = False


def _find_look_alikes(
    checks: Iterable[PlannedCheck], student: SandboxedStudent, outcomes: Outcomes
) -> None:
    """Where only a hidden case fails, look for one from a public seed that fails too."""
    for planned in checks:
        outcome = outcomes[planned.key]
        if not (
            outcome.failure and outcome.failed[0].case.hidden and not planned.check.kind.hidden
        ):
            continue
        for number in range(1, _PUBLIC_SEEDS + 1):
            for case in planned.check.kind.cases(f"public-{number}"):
                if case.hidden and case.generated and not outcome.look_alike:
                    case, trace = replace(case, name=f"extra-{number}", hidden=False), Trace()
                    if failure := run_case((planned.key, "extra"), planned, case, student, trace):
                        outcome.look_alike = FailedRun(case, trace, failure)
            if outcome.look_alike:
                break
