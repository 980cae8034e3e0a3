"""Runs a failed item again in a child of its own: to record its lines, or with an edit made."""

from dataclasses import replace
from typing import NamedTuple

from grader.explain.edit import Edit
from grader.explain.repair import Attempt
from grader.explain.suspects import Line
from grader.languages.python.definitions import parse
from grader.languages.python.loader import PythonLoader, Watch
from grader.languages.runner import Runner
from grader.model.checks import Case, Failure, Trace
from grader.model.submission import Discovery
from grader.running.checking import run_case
from grader.running.plan import PlannedCheck

_STEPS = 40_000  # that one call may take, at the least; a right answer takes hundreds
_RECORDED_STEPS = 400_000
_MANY_CALLS, _SHORT_CASES = 200, 12
_EFFORT_OF_A_TEST = 1500  # pytest's own part, which the child does not count
_MOST_SLOW = 2  # edits that a limit had to stop before the count did, as in a loop within C code


class Step(NamedTuple):
    """One case of one check."""

    planned: PlannedCheck
    case: Case


class Recording(NamedTuple):
    calls: list[dict[Line, int]]  # how often each line of a call ran; the latest is last
    wrong: int  # which of them went wrong
    values: dict[str, str]  # in that call, at the line that was watched


class Trials:
    """Serves every trial of an item. Close it before any other is started."""

    def __init__(
        self, runner: Runner, found: Discovery, original: PythonLoader, generous: bool = False
    ) -> None:
        self._found, self._original = found, original
        self._student = runner.student(found, 0)
        self._limit, self._slow = 50 * _STEPS if generous else _STEPS, 0
        self._calls_of_failure = self._ahead = 0
        self._failing: list[Step] = []
        self._order: list[Step] = []
        self._last_failure: tuple[Step, Failure] | None = None

    def close(self) -> None:
        self._student.close()

    def record(self, step: Step, watch: Watch | None = None) -> Recording:
        """Return the lines that a case runs, and what the names hold at the watched one."""
        loader = self._original.counting(self._found, _RECORDED_STEPS, watch or Watch())
        self._student.restart(loader)
        trace = Trace(purpose="record")
        failure = self._run(step, trace)
        calls = self._student.take_recorded()
        if not (failure and failure.fatal):
            self._limit = max(self._limit, *(4 * call.steps for call in calls), 0)
        if failure and not self._calls_of_failure:
            self._calls_of_failure = len(calls)
        with_lines = [at for at, call in enumerate(calls) if call.lines] or [0]
        numbered = [at for at in with_lines if calls and calls[at].number == trace.wrong_call]
        wrong = (numbered or with_lines)[-1]
        return Recording(
            [call.lines for call in calls] or [{}], wrong, calls[wrong].values if calls else {}
        )

    def plan_attempts(self, failing: list[Step], others: list[Step]) -> None:
        """Say which cases an edit must pass. Those that fail now are tried first."""
        # A long case waits behind a few short ones, which stop most wrong edits far sooner.
        self._ahead = _SHORT_CASES if self._calls_of_failure > _MANY_CALLS else 0
        self._failing, self._order = [*others[: self._ahead], *failing], others

    def attempt(self, edit: Edit) -> Attempt:
        """Return how the work does with the edit."""
        source = edit.applied(self._found.files[edit.file])
        if self._slow >= _MOST_SLOW or not (tree := parse(source)):
            return Attempt(False, 0, len(source))
        files, trees = (
            self._found.files | {edit.file: source},
            self._found.trees | {edit.file: tree},
        )
        return self._try(replace(self._found, files=files, trees=trees), len(source))

    def first_failure(self) -> tuple[Step, Failure] | None:
        """Return the first planned case that the work fails with no edit, if there is one."""
        return None if self._try(self._found, 0).mended else self._last_failure

    def _run(self, step: Step, trace: Trace) -> Failure | None:
        """Refereed checks have one turn between them, since a new process costs many attempts."""
        planned, case = step
        turn = (planned.key, case.hidden) if planned.check.kind.real_files else "trials"
        return run_case(turn, planned, case, self._student, trace)

    def _try(self, found: Discovery, compiled: int) -> Attempt:
        before = self._student.effort
        reading = 2 * compiled + sum(map(len, found.files.values())) // 20
        self._student.restart(self._original.counting(found, self._limit))
        passed = 0
        reading += (
            2 * _EFFORT_OF_A_TEST * any(s.planned.check.kind.shares_points for s in self._failing)
        )
        for step in (*self._failing, *self._order):
            if failure := self._run(step, Trace(purpose="verdict")):
                self._last_failure = step, failure
                self._learn(step, failure)
                break
            passed += 1
            reading += _EFFORT_OF_A_TEST * step.planned.check.kind.shares_points
        mended = passed == len(self._failing) + len(self._order)
        return Attempt(
            mended, max(0, passed - self._ahead), reading + self._student.effort - before
        )

    def _learn(self, step: Step, failure: Failure) -> None:
        """A case that stops one wrong edit will stop others, so it moves to the front."""
        self._slow += bool(
            failure.cause and failure.cause.kind in ("cpu", "wall", "timeout", "disk", "memory")
        )
        at = next((at for at, other in enumerate(self._order) if other is step), None)
        if at is not None and not step.case.hidden:
            self._order.insert(0, self._order.pop(at))
