"""One submission in the sandbox, in any language: what a check talks to."""

import math
import posixpath
from collections.abc import Callable, Collection, Iterable, Mapping
from contextlib import suppress
from typing import TYPE_CHECKING, Any, NoReturn

from grader.model.assignment import Limits
from grader.model.checks import Case, CheckKind, Failure
from grader.model.code import Code, CompileError, Line
from grader.model.faults import OVERRUNS, Fault
from grader.model.language import Loader
from grader.model.submission import Discovery, Role
from grader.model.text import clean
from grader.model.wire import encode_request, has_shape
from grader.sandbox.connection import Connection, Recorded
from grader.sandbox.launch import Sandbox
from grader.sandbox.watchdog import Allowance

if TYPE_CHECKING:
    from grader.sandbox.scratch import Scratch

# After a check's first overrun, which has failed it, its calls get this part of the time. They
# only measure its share, and a right answer takes microseconds.
_PART_AFTER_OVERRUN = 1 / 30
_NEGLIGIBLE = 0.05  # of a check's time. Runs that took more are not kept, or they would come free
_EFFORT_OF_A_CALL = 80
_REPORT = frozenset({"exception", "timeout", "memory"}), str, str, [(str, int, str)]


class _Time:
    """The time that one check, or one test, has left."""

    def __init__(self, limits: Limits, timeout: float | None = None, at_least: float = 0) -> None:
        self.allowance = Allowance.of(limits, at_least)
        self.overrun: Failure | None = None  # the first
        self._limits = limits
        if timeout:
            self.allowance = Allowance(math.inf, math.inf, math.inf, math.inf, timeout)

    @property
    def hardly_used(self) -> bool:
        cpu, wait = self._limits.item_cpu_seconds, self._limits.item_wall_seconds
        left = min(self.allowance.cpu_left / cpu, self.allowance.wait_left / wait)
        return left > 1 - _NEGLIGIBLE

    def after_overrun(self, failure: Failure, least_seconds: float) -> Failure:
        """Shorten the calls, and return the first overrun, which explains the later."""
        if not self.overrun:
            self.overrun, allowance = failure, self.allowance
            allowance.call_cpu = max(allowance.call_cpu * _PART_AFTER_OVERRUN, least_seconds)
            allowance.call_wait = max(allowance.call_wait * _PART_AFTER_OVERRUN, least_seconds)
        return self.overrun

    def require_some(self) -> None:
        """Fail at once if it is all used up."""
        if self.overrun and min(self.allowance.cpu_left, self.allowance.wait_left) < 0:
            raise self.overrun


class _Child:
    """Implements `grader.model.language.Child`. What a loader does is charged to no check."""

    sandbox: Sandbox | None = None

    def __init__(self, loader: Loader) -> None:
        self.loader = loader
        self.connection: Connection | None = None
        self.files: Mapping[str, str] = {}
        self._earlier_effort = self.starts = 0

    @property
    def alive(self) -> bool:
        return bool(self.connection and self.connection.alive)

    @property
    def effort(self) -> int:
        now = self.connection
        return self._earlier_effort + (now.calls * _EFFORT_OF_A_CALL + now.effort if now else 0)

    def open(self) -> None:
        if not self.alive:
            assert self.sandbox, "call turn_to() first"
            self._earlier_effort, self.starts = self.effort, self.starts + 1
            self.connection, self.files = Connection(self.sandbox, self.loader.greeting), {}
            self.loader.introduce(self)

    def exchange(self, request: bytes) -> Any:
        self.open()
        assert self.connection
        allowance = self.connection.watchdog.allowance = Allowance.of(self.loader.assignment.limits)
        allowance.call_cpu *= self.loader.load_patience
        return self.connection.exchange(request)

    def close(self) -> None:
        if self.connection:
            self.connection.close()


class SandboxedStudent:
    """Implements `grader.model.checks.Student`."""

    def __init__(
        self, sandbox_for: Callable[[CheckKind], Sandbox], loader: Loader, keep_printed: int
    ) -> None:
        self.memo: dict[Any, Any] = {}
        self.language = loader.assignment.language
        self.loader = loader
        self.run = 0
        self.keeps_memo = False  # even when a process is replaced
        self._child, self._sandbox_for = _Child(loader), sandbox_for
        self._keep = keep_printed
        self._time = _Time(loader.assignment.limits)
        self._turn: object = None
        self._role, self._driver, self._first_call = "", 0, 0
        self._last_driver = 0  # that has run code
        self._began = 0  # the run at the start of this turn
        self._lost_process = False  # in this turn
        self._exchange: Callable[[bytes], Any] = _not_started

    @property
    def found(self) -> Discovery:
        return self.loader.found

    @property
    def roles(self) -> Mapping[str, Role]:
        return self.loader.assignment.roles

    @property
    def guards(self) -> list[str]:
        """The guards that were in force, if any code ran."""
        return self._child.connection.guards if self._child.connection else []

    @property
    def effort(self) -> int:
        """A count of the calls and steps so far, each at about its microseconds."""
        return self._child.effort

    @property
    def starts(self) -> int:
        """How many children there have been."""
        return self._child.starts

    def restart(self, loader: Loader) -> None:
        """Begin again with another version of the work, in the same child if it is running."""
        self.loader = self._child.loader = loader
        self.memo, self._time = {}, _Time(loader.assignment.limits)
        if self._child.alive:
            try:
                loader.take_over(self._child)
            except Fault:
                self.close()

    def take_recorded(self) -> list[Recorded]:
        """Return the student's lines in each call since `start`, which is call 0."""
        files = self.loader.found.files
        lengths = {file: source.count("\n") + 1 for file, source in files.items()}
        return [
            call._replace(
                number=call.number - self._first_call + 1,
                lines={at: n for at, n in call.lines.items() if 0 < at[1] <= lengths.get(at[0], 0)},
            )
            for call in (self._child.connection.recorded if self._child.connection else ())
        ]

    def turn_to(self, turn: object, kind: CheckKind, driver: int, case: Case | None = None) -> None:
        """Say whose the next calls are. Nothing that could change a result passes between turns.

        A case that shares its check's points has time of its own, so that a loop costs no other.
        """
        self._driver = driver
        if not kind.runs_code:
            return
        # A driver that has real files leaves things there that only it knows of.
        same_driver = driver == self._last_driver or not kind.real_files
        self._last_driver = driver
        limits, sandbox = self.loader.assignment.limits, self._sandbox_for(kind)
        if turn != self._turn or sandbox is not self._child.sandbox:
            self.end_turn(may_keep_process=same_driver and sandbox is self._child.sandbox)
            self._turn, self._child.sandbox, self._time = turn, sandbox, _Time(limits)
        if case and kind.scores_each_case:
            self.allow(case.timeout)

    @property
    def seconds_spent(self) -> float:
        return self._time.allowance.spent

    def allow(self, timeout: float | None, at_least: float = 0) -> None:
        self._time = _Time(self.loader.assignment.limits, timeout, at_least)
        if self._child.connection:
            self._child.connection.watchdog.allowance = self._time.allowance

    def end_turn(self, may_keep_process: bool = True) -> None:
        """Keep the process, and what was learnt in it, only if the work has left nothing there."""
        as_new = self.run == self._began
        if not as_new and self._child.alive:
            with suppress(Fault):
                as_new = self.loader.leaves_nothing(self._child)
        reusable = as_new and not self._lost_process and self._time.hardly_used
        if not (as_new and may_keep_process):
            self.close()
        if not (reusable or self.keeps_memo):
            self.memo.clear()
        self._began, self._lost_process, self._turn = self.run, False, None

    def renew(self) -> None:
        with suppress(Fault):
            if not self._child.alive or self.loader.leaves_nothing(self._child):
                return
        self.close()

    def code(self, role: str) -> Code:
        return self.loader.code(role, self._driver)

    def reach_into_tests(self, test_file: str) -> Line | None:
        return self.loader.reach_into_tests(test_file)

    def compile_with(
        self, sources: Mapping[str, str], without: Collection[str] = ()
    ) -> list[CompileError]:
        return self.loader.compile_with(sources, without, self._driver)

    def lay_out(self, role: str, files: Mapping[str, bytes]) -> str:
        home, taken = self.loader.home_of(role), set(map(posixpath.basename, files))
        theirs = {
            posixpath.relpath(f"/{path}", f"/{home}"): content
            for path, content in self.found.data.items()
            if posixpath.basename(path) not in taken  # it could be found in place of the course's
        }
        self._scratch.fill(theirs | dict(files))
        return home

    def read_file(self, path: str, most: int) -> bytes | None:
        return self._scratch.read(path, most)

    def files_read(self, paths: Iterable[str]) -> set[str] | None:
        return self._scratch.read_since_filling(paths)

    @property
    def _scratch(self) -> "Scratch":
        assert self._child.sandbox and self._child.sandbox.scratch, "set `real_files`"
        return self._child.sandbox.scratch

    def failure_of(self, report: Any) -> Failure:
        if not has_shape(report, _REPORT):
            self._fail(Fault("garbled"))
        kind, type, text, frames = report
        fault = Fault(kind, type, text, list(map(tuple, frames)), fatal=False)
        return self.loader.describe(fault, self._role, self._driver)

    def start(self, role: str, seed: int = 0) -> None:
        if missing := self.loader.found.missing.get(role):
            raise Failure(missing, "missing work", fault=True)
        self.run += 1
        self._role, time = role, self._time
        time.require_some()
        if self._child.connection:
            self._child.connection.recorded.clear()
        try:
            self.loader.load(self._child, role, self._driver, seed, self._keep)
        except Fault as fault:
            self._fail(fault)
        connection = self._child.connection
        assert connection
        connection.watchdog.allowance = time.allowance
        connection.take_printed()
        self._first_call, self._exchange = connection.calls, connection.exchange

    def ask(self, operation: str, *arguments: object, expect: object = object) -> Any:
        answer = self.exchange(encode_request(operation, *arguments))
        if not has_shape(answer, expect):
            self._fail(Fault("garbled"))
        return answer

    def ask_to_load(self, operation: str, *arguments: object, expect: object = object) -> Any:
        connection, patient = self._child.connection, Allowance.of(self.loader.assignment.limits)
        assert connection
        patient.call_cpu *= self.loader.load_patience
        connection.watchdog.allowance = patient
        try:
            return self.ask(operation, *arguments, expect=expect)
        finally:
            connection.watchdog.allowance = self._time.allowance

    def answer(self, value: object, *, expect: object = object) -> Any:
        return self.ask(".answer", value, expect=expect)

    def exchange(self, request: bytes) -> Any:
        try:
            return self._exchange(request)
        except Fault as fault:
            self._fail(fault)

    def take_printed(self) -> list[tuple[int, str]]:
        printed = self._child.connection.take_printed() if self._child.connection else []
        return [(call - self._first_call + 1, clean(text)) for call, text in printed]

    def close(self) -> None:
        self.run += 1
        self._child.close()
        self._lost_process, self._exchange = True, _not_started

    def _fail(self, fault: Fault) -> NoReturn:
        if fault.fatal:
            self.close()
        failure = self.loader.describe(fault, self._role, self._driver)
        if fault.kind in OVERRUNS:
            failure = self._time.after_overrun(failure, self.loader.least_call_seconds)
        failure.fatal = fault.fatal
        raise failure from None


def _not_started(request: bytes) -> NoReturn:
    raise AssertionError("call start() first")
