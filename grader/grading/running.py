"""Runs a plan's cases on one submission, and records what happened. It gives no points."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from grader.core.checks import Case, Failure, Trace
from grader.grading.plan import Key, PlannedCheck
from grader.languages.student import SandboxedStudent

_PUBLIC_SEEDS = 20  # on which a failure that only a hidden case shows is looked for
# A share that is this much lower on hidden cases was learnt by heart, and the lower one counts.
_SHARE_TOLERANCE = 0.35


class FailedRun(NamedTuple):
    case: Case
    trace: Trace
    failure: Failure


@dataclass
class Outcome:
    """How one check went. It stops at its first failure, unless its cases share its points."""

    runs: list[tuple[Case, Trace]] = field(default_factory=list)
    failed: list[FailedRun] = field(default_factory=list)
    unmet: str | None = None  # a check that had to pass first
    share: float = 0  # of its points that it earns although it did not pass
    look_alike: FailedRun | None = None  # a public case that fails as the hidden one does

    @property
    def failure(self) -> Failure | None:
        """The first."""
        return self.failed[0].failure if self.failed else None

    @property
    def passed(self) -> bool:
        return not (self.failure or self.unmet)

    @property
    def shown(self) -> FailedRun | None:
        """The failure to explain: a public one if there is any."""
        return self.look_alike or next(iter(self.failed), None)


Outcomes = dict[Key, Outcome]


def run_cases(
    checks: Iterable[PlannedCheck], student: SandboxedStudent, outcomes: Outcomes, hidden: bool
) -> None:
    """Add to the outcomes the public cases, or the hidden ones, of each check that still passes."""
    for planned in checks:
        outcome = outcomes.setdefault(planned.key, Outcome())
        for need in planned.check.needs:
            if outcome.passed and not outcomes.get((planned.item.id, need), outcome).passed:
                outcome.unmet = need
        for case in planned.cases:
            goes_on = outcome.passed or (planned.check.kind.shares_points and not outcome.unmet)
            if case.hidden == hidden and goes_on:
                outcome.runs.append((case, trace := Trace()))
                if failure := run_case(planned, case, student, trace):
                    outcome.failed.append(FailedRun(case, trace, failure))


def run_case(
    planned: PlannedCheck, case: Case, student: SandboxedStudent, trace: Trace
) -> Failure | None:
    """Return how the case failed, if it did."""
    student.turn_to(planned.item.id, planned.driver, alone=planned.check.kind.shares_points)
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
        doubt = student.found.doubts.get(role)
        # With several methods, another than the doubted one may be wrong.
        explains = doubt and (len(student.roles[role].methods) < 2 or failure.fault)
        if doubt and explains and not (failure.cause and failure.cause.kind == "syntax"):
            return Failure(doubt, "a method missing or misplaced", fault=True)
        return failure
    return None


def measure_shares(
    checks: Iterable[PlannedCheck], student: SandboxedStudent, outcomes: Outcomes, seed: str | None
) -> None:
    """Give each check that did not pass its share. Public cases decide, so that no seed does."""
    for planned in checks:
        outcome, kind = outcomes[planned.key], planned.check.kind
        if not outcome.passed:
            student.turn_to(planned.item.id, planned.driver)
            with suppress(Failure):  # as when the code cannot be loaded
                public = kind.share(student, None, outcome.failure)
                doubted = seed and public > _SHARE_TOLERANCE
                hidden = kind.share(student, seed, outcome.failure) if doubted else public
                outcome.share = hidden if hidden < public - _SHARE_TOLERANCE else public


def find_look_alikes(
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
                    if failure := run_case(planned, case, student, trace):
                        outcome.look_alike = FailedRun(case, trace, failure)
            if outcome.look_alike:
                break
