"""One submission in the sandbox: what a check talks to."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any, NoReturn

from grader.core.assignment import Limits
from grader.core.checks import Failure
from grader.core.submission import Discovery, Place
from grader.core.text import clean, one_line, tidy
from grader.core.wire import encode_request, has_shape
from grader.sandbox.connection import Connection
from grader.sandbox.explain import explain, missing_name
from grader.sandbox.launch import Launcher
from grader.sandbox.messages import Fault
from grader.sandbox.stray import LeftOut
from grader.sandbox.watchdog import Allowance

_LOADED = {"printed": bool, "patched": [str], "milliseconds": int}
_repeated_request = lru_cache(maxsize=256)(encode_request)
_OVERRUNS = ("cpu", "wall", "memory")
# After an item's first overrun its calls get this share of the time. A right answer takes
# microseconds, so checks that the loop does not touch still pass, and the rest fail fast.
_SHORT_LEASH = 1 / 30
_SLOW_LOAD_MS = 200
_MOST_ATTEMPTS = 100  # at loading one file
_MOST_OVERRUNS = 2  # likewise, before all its stray code goes at once


class SandboxedStudent:
    """Implements `grader.core.checks.Student`."""

    def __init__(
        self,
        launcher: Launcher,
        found: Discovery,
        limits: Limits,
        drivers: Sequence[str],
        keep_printed: int,
    ) -> None:
        self.memo: dict[Any, Any] = {}
        self.flags: list[str] = []
        self.guards: list[str] = []
        self._launcher, self._found, self._limits = launcher, found, limits
        self._drivers, self._keep = drivers, keep_printed
        self._child: Connection | None = None
        self._left_out = LeftOut(found)
        self.notes = self._left_out.notes
        self._settled: dict[str, Failure | None] = {}  # file -> why it cannot be loaded
        self._allowances: dict[str, Allowance] = {}
        self._overruns: dict[str, Failure] = {}
        self._item, self._driver, self._first_call = "", 0, 0
        self._place = Place("", "", 0)
        self._troubled = False

    def turn_to(self, item: str, driver: int) -> None:
        """Say which item the next calls count against, and which driver they are for."""
        if item != self._item and self._troubled:
            self.close()  # whatever went wrong in one item stays out of the next
        self._item, self._driver = item, driver
        self._allowances.setdefault(item, self._full_allowance())

    def start(self, role: str, seed: int = 0) -> None:
        if role in self._found.missing:
            raise Failure(self._found.missing[role], "missing work", fault=True)
        place = self._place = self._found.places[role]
        if place.file not in self._settled:
            self._settled[place.file] = self._settle(place)
        allowance = self._allowances[self._item]
        if failure := self._settled[place.file]:
            raise failure
        if min(allowance.cpu_left, allowance.wait_left) < 0 and self._item in self._overruns:
            raise self._overruns[self._item]
        try:
            defined = self._load(place, seed, allowance)
        except Fault as fault:
            self._fail(fault)
        if defined != "Y":
            raise self._left_out.causes.get(place.name) or Failure(
                f"{one_line(place.file)}:{place.line}: {place.name} does not exist once the file "
                "has been imported. Define it at the top level, not under an `if`.",
                "missing work",
                file=place.file,
                line=place.line,
                fault=True,
            )

    def ask(self, operation: str, *arguments: object, expect: object = object) -> Any:
        if f"def {operation}(" not in self._drivers[self._driver]:
            raise LookupError(f"the driver has no function {operation}")  # not the student's fault
        return self._expecting(encode_request(operation, *arguments), expect)

    def answer(self, value: object, *, expect: object = object) -> Any:
        return self._expecting(encode_request(".answer", value), expect)

    def _expecting(self, request: bytes, expect: object) -> Any:
        answer = self.exchange(request)
        if not has_shape(answer, expect):
            self._fail(Fault("garbled"))
        return answer

    def exchange(self, request: bytes) -> Any:
        assert self._child and self._child.alive, "call start() first"
        try:
            return self._child.exchange(request)
        except Fault as fault:
            self._fail(fault)

    def take_printed(self) -> list[tuple[int, str]]:
        printed = self._child.take_printed() if self._child else []
        return [(call - self._first_call + 1, clean(text)) for call, text in printed]

    def close(self) -> None:
        """End the child. The next `start` makes a new one."""
        if self._child:
            self._child.close()
        self._troubled = False

    def _full_allowance(self) -> Allowance:
        limits = self._limits
        return Allowance(
            limits.cpu_seconds,
            limits.wall_seconds,
            limits.item_cpu_seconds,
            limits.item_wall_seconds,
            limits.memory_mb,
        )

    def _load(self, place: Place, seed: int, allowance: Allowance, report: bool = False) -> Any:
        if not (self._child and self._child.alive):
            self._child = Connection(self._launcher, self._found.imports)
            self.guards = self._child.guards
            self._child.exchange(encode_request(".receive", self._found.files, self._found.shadows))
            self._child.exchange(encode_request(".leave_out", self._left_out.indexes))
        child = self._child
        # Imports are slow in a new child, so loading is never on the short leash.
        child.watchdog.allowance = (
            self._full_allowance() if self._item in self._overruns else allowance
        )
        request = _repeated_request(
            ".load", self._driver, place.file, place.name, seed, self._keep, report
        )
        loaded = child.exchange(request)
        if report and not has_shape(loaded, _LOADED):
            raise Fault("garbled")
        child.watchdog.allowance = allowance
        child.take_printed()
        self._first_call = child.calls
        return loaded

    def _settle(self, place: Place) -> Failure | None:
        """Leave out top-level statements until the file loads. Return why, if it never does."""
        overruns = 0
        failure = None
        for _ in range(_MOST_ATTEMPTS):
            try:
                loaded = self._load(place, 0, self._full_allowance(), report=True)
                if loaded["milliseconds"] > _SLOW_LOAD_MS:  # perhaps only the first imports
                    loaded = self._load(place, 0, self._full_allowance(), report=True)
            except Fault as fault:
                failure = self._explain(fault)
                overruns += fault.kind in ("cpu", "wall")
                self.close()
                culprit = self._left_out.add_culprit(fault, failure)
                if not culprit or overruns >= _MOST_OVERRUNS:
                    stray = self._left_out.add_all_stray(place.file, failure.message)
                    if not (culprit or stray) or overruns > 2 * _MOST_OVERRUNS:
                        return failure
                continue
            slow = loaded["milliseconds"] > _SLOW_LOAD_MS
            if slow and self._left_out.add_all_stray(place.file, "It is too slow to repeat."):
                self.close()
                continue
            self._remark_on(place, loaded)
            return None
        return failure

    def _remark_on(self, place: Place, loaded: dict[str, Any]) -> None:
        file = one_line(place.file)
        if loaded["printed"]:
            self.notes.append(
                f"{file} prints when it is imported. "
                'Put trial code under `if __name__ == "__main__":`.'
            )
        if loaded["patched"]:
            self.flags.append("patches-given")
            names = tidy(", ".join(loaded["patched"]), 100)
            self.notes.append(f"{file} replaces {names} in the given package. That was undone.")

    def _explain(self, fault: Fault) -> Failure:
        """A name that is missing because its statement was left out has that statement's cause."""
        causes, name = self._left_out.causes, missing_name(fault)
        cause = name and (causes.get(name) or causes.get("*"))
        return cause or explain(fault, self._found, self._place, self._limits)

    def _fail(self, fault: Fault) -> NoReturn:
        if fault.fatal:
            self.close()
        self._troubled = not fault.fatal
        failure = self._explain(fault)
        if fault.kind in _OVERRUNS:
            failure = self._overruns.setdefault(self._item, failure)
            allowance = self._allowances[self._item]
            allowance.call_cpu = self._limits.cpu_seconds * _SHORT_LEASH
            allowance.call_wait = self._limits.wall_seconds * _SHORT_LEASH
        failure.fatal = fault.fatal
        raise failure from None
