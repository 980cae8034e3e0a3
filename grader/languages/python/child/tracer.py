"""Counts the student's lines as they run, so that a count, not a clock, can end a loop."""

import reprlib
import sys
import time
from collections.abc import Callable, Collection
from types import FrameType
from typing import Any, NoReturn

_CALL_WEIGHT = 5  # what a call of code that is not theirs counts for
_MOST_VALUES = 10
_NEAR = 3  # passes by which a repeated call may differ, as when a cache has filled since
_shown = reprlib.Repr()
_shown.maxstring = _shown.maxother = 60
_shown.maxdict, _shown.maxlevel = 4, 3


class Tracer:
    def __init__(self, stop: Callable[[str], NoReturn]) -> None:
        self.files: Collection[str] = ()
        self.limit = 0  # of steps for one call; with none, nothing is traced
        self.recording = False
        self.watched: tuple[str, int] | None = None  # the line at which values are noted
        self.last_pass = 0  # through that line, as an earlier run counted it
        self.names: list[str] = []  # such as `room` and `self.heading`
        self.steps = 0  # in all
        self.ran: dict[tuple[str, int], int] = {}  # how often in this call, the latest last
        self.values: dict[str, str] = {}
        self.seconds: dict[tuple[str, int], float] = {}  # of each top-level line
        self._stop, self._began, self._end = stop, 0, 0
        self._last: tuple[tuple[str, int], float] | None = None

    def begin(self, limit: int) -> None:
        """Trace from now on, for at most that many steps."""
        self._end, self._last, self._began = self.steps + limit, None, self.steps
        self.ran, self.values, self.seconds = {}, {}, {}
        sys.settrace(self._on_call)

    def renew(self) -> None:
        """Allow as many steps again, as a new call would have."""
        self._end = self.steps + self.limit

    def end(self) -> None:
        """Stop tracing."""
        sys.settrace(None)
        self._time(None)

    def _on_call(self, frame: FrameType, event: str, argument: object) -> Any:
        code = frame.f_code
        if code.co_filename not in self.files:
            if frame.f_back and frame.f_back.f_code.co_filename in self.files:
                self.steps += _CALL_WEIGHT
            return None
        if self.recording:
            return self._record
        return self._at_top if code.co_name == "<module>" else self._count

    def _count(self, frame: FrameType, event: str, argument: object) -> Any:
        self.steps += 1
        if self.steps > self._end:
            self._stop("steps")
        return self._count

    def _at_top(self, frame: FrameType, event: str, argument: object) -> Any:
        # A long loop need only be sampled.
        if self.steps - self._began < 20_000 or not self.steps % 101:
            self._time((frame.f_code.co_filename, frame.f_lineno))
        self._count(frame, event, argument)
        return self._at_top

    def _time(self, line: tuple[str, int] | None) -> None:
        now = time.perf_counter()
        if self._last:
            before, since = self._last
            self.seconds[before] = self.seconds.get(before, 0) + now - since
        self._last = line and (line, now)

    def _record(self, frame: FrameType, event: str, argument: object) -> Any:
        line = frame.f_code.co_filename, frame.f_lineno
        if event == "line":
            passes = self.ran[line] = self.ran.pop(line, 0) + 1
            # Describing values at every pass would let the clock end a loop before the count.
            if line == self.watched and abs(passes - self.last_pass) <= _NEAR:
                self.values |= self._values(frame)
        self._count(frame, event, argument)
        return self._record

    def _values(self, frame: FrameType) -> dict[str, str]:
        """Return what the names hold before the line runs. No property or method is called."""
        values: dict[str, str] = {}
        for name in self.names:
            first, _, field = name.partition(".")
            for scope in (frame.f_locals, frame.f_globals):
                if first in scope and len(values) < _MOST_VALUES:
                    owner = getattr(scope[first], "__dict__", {}) if field else scope
                    value = owner.get(field or first, print)
                    if name != "self" and not callable(value) and type(value) is not type(sys):
                        values[name] = _described(value)
                    break
        return values


def _described(value: object) -> str:
    plain = getattr(type(value).__repr__, "__objclass__", None) is object  # which shows nothing
    return _shown.repr(getattr(value, "__dict__", "") if plain else value)[:200]
