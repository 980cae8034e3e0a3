"""Runs a plan's cases on one submission, and records what happened. It gives no points."""

from dataclasses import dataclass, field

from grader.core.checks import Case, Failure, Trace
from grader.grading.plan import Key, Plan, PlannedCheck
from grader.languages.student import SandboxedStudent


@dataclass
class Outcome:
    """How one check went. It stops at its first failure, so that is of the last run."""

    runs: list[tuple[Case, Trace]] = field(default_factory=list)
    failure: Failure | None = None
    unmet: str | None = None  # a check that had to pass first

    @property
    def passed(self) -> bool:
        return not (self.failure or self.unmet)


Outcomes = dict[Key, Outcome]


def run_cases(plan: Plan, student: SandboxedStudent, outcomes: Outcomes, hidden: bool) -> None:
    """Add to the outcomes the public cases, or the hidden ones, of each check that still passes."""
    for planned in plan.checks:
        outcome = outcomes.setdefault(planned.key, Outcome())
        for need in planned.check.needs:
            if outcome.passed and not outcomes.get((planned.item.id, need), outcome).passed:
                outcome.unmet = need
        for case in planned.cases:
            if case.hidden == hidden and outcome.passed:
                outcome.runs.append((case, trace := Trace()))
                outcome.failure = run_case(planned, case, student, trace)


def run_case(
    planned: PlannedCheck, case: Case, student: SandboxedStudent, trace: Trace
) -> Failure | None:
    """Return how the case failed, if it did."""
    student.turn_to(planned.item.id, planned.driver)
    try:
        planned.check.kind.judge(case, student, trace)
    except Failure as failure:
        role = student.loader.assignment.roles[planned.check.kind.role]
        doubt = student.loader.found.doubts.get(role.id)
        explains = len(role.methods) < 2 or failure.fault  # else another method may be wrong
        if doubt and explains and not (failure.cause and failure.cause.kind == "syntax"):
            return Failure(doubt, "a method missing or misplaced", fault=True)
        return failure
    return None
