"""Runs cases again in a child of its own: to record their lines, or on an edited copy."""

from dataclasses import dataclass
from typing import NamedTuple

from grader.explain.suspects import Ran
from grader.languages.runner import Runner
from grader.model.checks import Case, Failure, Trace
from grader.model.code import Line
from grader.model.editing import Sighting, Watch
from grader.model.faults import CheckFault
from grader.model.language import Loader
from grader.model.submission import Discovery
from grader.running.checking import run_case
from grader.running.plan import PlannedCheck

STEPS = 20_000  # that one call may take, at the least; a right answer takes hundreds
_RECORDED_STEPS = 400_000
_COST_OF_VARIATIONS = 8000
_COST_OF_AN_OVERRUN = 2_000_000  # which a clock had to end, as in a loop within library code
_BY_THE_CLOCK = "cpu", "wall", "timeout", "disk", "memory"
_MOST_FOR_A_PASS = 10_000  # so that a large test which passes does not use up a search


@dataclass(frozen=True, eq=False)
class Step:
    """One case of one check."""

    planned: PlannedCheck
    case: Case
    is_fresh: bool = False  # it is not among the check's own

    @property
    def turn(self) -> object:
        """Refereed checks have one between them, since a new process costs many attempts."""
        if not self.planned.check.kind.real_files:
            return "trials"
        like = self.planned.cases if self.is_fresh else [self.case]
        return self.planned.key, any(case.hidden for case in like)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Step) and self.case is other.case and self.planned is other.planned

    def __hash__(self) -> int:
        return id(self.case)


class Recording(NamedTuple):
    failure: Failure | None
    wrong_step: int | None  # of a walk
    calls: list[Ran]
    wrong: int  # which of them went wrong
    steps: int  # the most that one took
    values: dict[str, str]  # in the wrong call, at the line that was watched
    types: set[Sighting]
    differing: tuple[str, str] | None  # as in a `Trace`
    last_line: Line | None  # that ran in the call which the check has named as wrong


def was_cut_short(failure: Failure | None) -> bool:
    """Return whether a limit ended the run, so that it might have passed with more patience."""
    return bool(failure and failure.cause and failure.cause.kind in ("steps", *_BY_THE_CLOCK))


class Trials:
    """Serves every trial of an item. Close it before any other is started."""

    def __init__(self, runner: Runner, original: Loader) -> None:
        self.original, self.runner = original, runner
        self.spent = 0  # a count of all that was done, each thing at about its microseconds
        self.has_seen_hidden = False
        self.upset: CheckFault | None = None  # the latest fault of a check itself
        self._student = runner.student(original.found, 0)

    def close(self) -> None:
        self._student.close()
        self.has_seen_hidden = False

    def use(self, loader: Loader) -> None:
        """Run this version from now on."""
        self._student.restart(loader)

    def run(self, step: Step, trace: Trace | None = None) -> Failure | None:
        """Return how the case fails, if it does."""
        student, kind = self._student, step.planned.check.kind
        effort, starts, runs = student.effort, student.starts, student.run
        self.has_seen_hidden |= step.case.hidden
        trace = trace or Trace(purpose="verdict")
        try:
            failure = run_case(step.turn, step.planned, step.case, student, trace)
        except CheckFault as fault:  # it has coped with the work, so an edit has upset it
            failure = Failure(str(fault), fault=True)
            self.upset = fault
        effort = student.effort - effort + (student.run - runs) * self.original.cost_of_a_load
        if kind.scores_each_case:
            effort += _COST_OF_VARIATIONS if step.is_fresh else self.original.cost_of_a_test
        self.spent += effort if failure else min(effort, _MOST_FOR_A_PASS)
        self.spent += (student.starts - starts) * self.original.cost_of_a_start(kind)
        if failure and failure.fatal and failure.cause and failure.cause.kind in _BY_THE_CLOCK:
            self.spent += _COST_OF_AN_OVERRUN // (8 if failure.cause.kind == "wall" else 1)
        return failure

    def record(
        self, found: Discovery, step: Step, watch: Watch | None = None, steps: int = _RECORDED_STEPS
    ) -> Recording:
        """Return the lines that a case runs, and what the names hold at the watched one."""
        self.use(self.original.counting(found, steps, watch or Watch()))
        failure = self.run(step, trace := Trace(purpose="record"))
        calls = self._student.take_recorded()
        with_lines = [at for at, call in enumerate(calls) if call.lines] or [0]
        numbered = [at for at in with_lines if calls and calls[at].number == trace.wrong_call]
        wrong = (numbered or with_lines)[-1]
        return Recording(
            failure,
            trace.wrong,
            [call.lines for call in calls] or [{}],
            wrong,
            max((call.steps for call in calls), default=0),
            calls[wrong].values if calls else {},
            {sighting for call in calls for sighting in call.types},
            trace.differing,
            list(calls[wrong].lines)[-1] if numbered and calls[wrong].lines else None,
        )
