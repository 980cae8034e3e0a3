"""One submission in the sandbox, in any language: what a check talks to."""

from collections.abc import Mapping
from typing import Any, NoReturn

from grader.core.assignment import Limits
from grader.core.checks import Failure
from grader.core.faults import OVERRUNS, Fault
from grader.core.language import Loader
from grader.core.submission import Discovery, Role
from grader.core.text import clean
from grader.core.wire import encode_request, has_shape
from grader.sandbox.connection import Connection, Recorded
from grader.sandbox.launch import Sandbox
from grader.sandbox.watchdog import Allowance

# After an item's first overrun its calls get this share of the time. A right answer takes
# microseconds, so checks that the loop does not touch still pass, and the rest fail fast.
_SHARE_AFTER_OVERRUN = 1 / 30
_OVERRUNS_AT_FULL_TIME = 3  # then cases that are alone get a quarter, or a loop would take minutes
_EFFORT_OF_A_CALL, _EFFORT_OF_A_START = 45, 10_000


class _ItemTime:
    """The time that one item has left."""

    def __init__(self, limits: Limits) -> None:
        self.allowance = Allowance.of(limits)
        self.overrun: Failure | None = None  # the first

    def after_overrun(self, failure: Failure, least_seconds: float) -> Failure:
        """Shorten the item's calls, and return its first overrun, which explains the later."""
        if not self.overrun:
            self.overrun, allowance = failure, self.allowance
            allowance.call_cpu = max(allowance.call_cpu * _SHARE_AFTER_OVERRUN, least_seconds)
            allowance.call_wait = max(allowance.call_wait * _SHARE_AFTER_OVERRUN, least_seconds)
        return self.overrun

    def require_some(self) -> None:
        """Fail at once if it is all used up."""
        if self.overrun and min(self.allowance.cpu_left, self.allowance.wait_left) < 0:
            raise self.overrun


class _Child:
    """Implements `grader.core.language.Child`. What a loader does is charged to no item."""

    def __init__(self, sandbox: Sandbox, loader: Loader) -> None:
        self.sandbox, self.loader = sandbox, loader
        self.connection: Connection | None = None
        self._earlier_effort = 0

    @property
    def effort(self) -> int:
        now = self.connection
        return self._earlier_effort + (now.calls * _EFFORT_OF_A_CALL + now.effort if now else 0)

    def open(self) -> None:
        if not (self.connection and self.connection.alive):
            self._earlier_effort = self.effort + _EFFORT_OF_A_START
            self.connection = Connection(self.sandbox, self.loader.greeting)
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
    """Implements `grader.core.checks.Student`."""

    def __init__(self, sandbox: Sandbox, loader: Loader, keep_printed: int) -> None:
        self.memo: dict[Any, Any] = {}
        self.language = loader.assignment.language
        self.loader = loader
        self.run = 0
        self._child = _Child(sandbox, loader)
        self._keep = keep_printed
        self._times: dict[str, _ItemTime] = {}
        self._item, self._role, self._driver, self._first_call = "", "", 0, 0
        self._overruns = 0  # of cases that are alone
        self._has_raised = False  # in the present child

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
        """A count of the calls, steps and new children so far, each at about its microseconds."""
        return self._child.effort

    def restart(self, loader: Loader) -> None:
        """Begin again with another version of the work, in the same child if it is running."""
        self.loader = self._child.loader = loader
        self.memo, self._times, self._has_raised = {}, {}, False
        if self._child.connection and self._child.connection.alive:
            try:
                loader.introduce(self._child)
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

    def turn_to(self, item: str, driver: int, alone: bool = False) -> None:
        """Say which item the next calls count against, and which driver they are for.

        A case that is `alone` has time of its own, so that a loop costs no other.
        """
        if item != self._item and self._has_raised:
            self.close()  # whatever went wrong in one item stays out of the next
        self._item, self._driver = item, driver
        if alone or item not in self._times:
            self._overruns += bool(item in self._times and self._times[item].overrun)
            time = self._times[item] = _ItemTime(self.loader.assignment.limits)
            if alone and self._overruns >= _OVERRUNS_AT_FULL_TIME:
                time.allowance.call_cpu /= 4
            if alone and self._child.connection:
                self._child.connection.watchdog.allowance = time.allowance

    def start(self, role: str, seed: int = 0) -> None:
        if missing := self.loader.found.missing.get(role):
            raise Failure(missing, "missing work", fault=True)
        self.run += 1
        self._role, time = role, self._times[self._item]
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
        self._first_call = connection.calls

    def ask(self, operation: str, *arguments: object, expect: object = object) -> Any:
        answer = self.exchange(encode_request(operation, *arguments))
        if not has_shape(answer, expect):
            self._fail(Fault("garbled"))
        return answer

    def answer(self, value: object, *, expect: object = object) -> Any:
        return self.ask(".answer", value, expect=expect)

    def exchange(self, request: bytes) -> Any:
        connection = self._child.connection
        assert connection and connection.alive, "call start() first"
        try:
            return connection.exchange(request)
        except Fault as fault:
            self._fail(fault)

    def take_printed(self) -> list[tuple[int, str]]:
        printed = self._child.connection.take_printed() if self._child.connection else []
        return [(call - self._first_call + 1, clean(text)) for call, text in printed]

    def close(self) -> None:
        self.run += 1
        self._child.close()
        self._has_raised = False

    def _fail(self, fault: Fault) -> NoReturn:
        if fault.fatal:
            self.close()
        self._has_raised = not fault.fatal
        failure = self.loader.describe(fault, self._role, self._driver)
        if fault.kind in OVERRUNS:
            failure = self._times[self._item].after_overrun(failure, self.loader.least_call_seconds)
        failure.fatal = fault.fatal
        raise failure from None
