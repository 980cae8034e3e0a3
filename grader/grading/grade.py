"""Grades one submission: find the classes, run the cases, score the items."""

import platform
from dataclasses import dataclass, field

from grader.core import plugins
from grader.core.assignment import Check, Item
from grader.core.checks import Case, Failure, Trace
from grader.core.results import Result
from grader.core.submission import Discovery, Submission
from grader.grading.plan import Plan
from grader.grading.scoring import Outcome, new_result, score_item, with_totals
from grader.sandbox.cores import one_core
from grader.sandbox.launch import Launcher
from grader.sandbox.student import SandboxedStudent


def discover(submission: Submission, plan: Plan) -> Discovery:
    """Return where the submission plays each role."""
    hook = plugins.manager().hook.maze_grader_discover
    found: Discovery = hook(submission=submission, assignment=plan.assignment)
    return found


def launcher_for(plan: Plan) -> Launcher:
    """Return a launcher, which serves any number of submissions until it is closed."""
    return Launcher(plan.assignment.given, plan.drivers, plan.assignment.limits, plan.unconfined)


def grade(submission: Submission, plan: Plan, launcher: Launcher) -> Result:
    """Return the submission's result, before any late penalty or override."""
    found = discover(submission, plan)
    result = new_result(submission, plan.header)
    if submission.problems:
        result["flags"].append("unreadable")
        result["notes"] += [f"Not read: {problem}" for problem in submission.problems]
        if found.missing:  # what is missing may be in what could not be read
            return result
    elif not submission.files:
        result["flags"].append("no-python" if submission.others else "empty")
    limits = plan.assignment.limits
    student = SandboxedStudent(launcher, found, limits, plan.drivers, plan.keep_printed)
    sitting = _Sitting(plan, found, student)
    try:
        # State can outlive a run, so nothing that the child says after its first hidden case may
        # reach the student. Every public case, of every item, comes first.
        sitting.run(hidden=False)
        result["notes"] += found.notes + student.notes + sitting.notes
        sitting.run(hidden=True)
    finally:
        student.close()
    result["notes"] = list(dict.fromkeys(result["notes"]))
    result["flags"] = sorted({*result["flags"], *found.flags, *student.flags, *sitting.flags})
    result["guards"], result["python"] = student.guards, platform.python_version()
    result["items"] = [
        score_item(item, sitting.outcomes[item.id], found, plan)
        for item in plan.assignment.items
        if item.id in sitting.outcomes
    ]
    return with_totals(result)


@dataclass
class _Sitting:
    plan: Plan
    found: Discovery
    student: SandboxedStudent
    outcomes: dict[str, dict[str, Outcome]] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    flags: list[str] = field(default_factory=list)

    def run(self, hidden: bool) -> None:
        for item in self.plan.assignment.items:
            for check in item.checks:
                if (item.id, check.id) in self.plan.cases:
                    self._run_check(item, check, hidden)

    def _run_check(self, item: Item, check: Check, hidden: bool) -> None:
        outcomes = self.outcomes.setdefault(item.id, {})
        outcome = outcomes.setdefault(check.id, Outcome())
        unmet = [need for need in check.needs if need in outcomes and not outcomes[need].passed]
        if unmet and outcome.passed:
            outcome.unmet = unmet[0]
        for case in self.plan.cases[item.id, check.id]:
            if case.hidden == hidden and outcome.passed:
                self.student.turn_to(item.id, self.plan.driver_of[item.id, check.id])
                self._run_case(check, case, outcome)

    def _run_case(self, check: Check, case: Case, outcome: Outcome) -> None:
        trace = Trace()
        outcome.runs.append((case, trace))
        try:
            check.kind.judge(case, self.student, trace)
        except Failure as failure:
            outcome.failure = failure
            role = self.plan.assignment.roles[check.kind.role]
            doubt = self.found.doubts.get(role.id)
            explains = len(role.methods) < 2 or failure.fault  # else another method may be wrong
            if doubt and explains and failure.mistake != "a syntax error":
                outcome.failure = Failure(doubt, "a method missing or misplaced", fault=True)
        if not case.hidden:
            self.notes += trace.notes
            self.flags += trace.flags


def grade_alone(submission: Submission, plan: Plan) -> Result:
    """Grade one submission in a sandbox of its own."""
    launcher = launcher_for(plan)
    try:
        with one_core():
            return grade(submission, plan, launcher)
    finally:
        launcher.close()
