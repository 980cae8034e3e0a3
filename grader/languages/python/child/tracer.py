"""Counts the student's lines as they run, so that a count, not a clock, can end a loop."""

import reprlib
import sys
from collections.abc import Callable, Mapping
from types import CodeType, FrameType
from typing import Any, NoReturn

_CALL_WEIGHT = 5  # what a call of code that is not theirs counts for
_MOST_VALUES, _MOST_TYPES = 10, 500
_LONGEST = 2000  # of a value: far more than is shown, so that the grader sees what to shorten
_NEAR = 3  # passes by which a repeated call may differ, as when a cache has filled since
_shown = reprlib.Repr()
_shown.maxstring = _shown.maxother = 60
_shown.maxdict, _shown.maxlevel = 4, 3


class Tracer:
    def __init__(self, files: Mapping[str, str], stop: Callable[[str], NoReturn]) -> None:
        self.files = files  # the student's: the interpreter's name for each -> its path in the work
        self.limit = 0  # of steps for one call; with none, nothing is traced
        self.recording = False
        self.watched: tuple[str, int] | None = None  # the line at which values are noted
        self.last_pass = 0  # through that line, as an earlier run counted it
        self.variables: list[str] = []  # such as `room` and `self.heading`
        self.steps = 0  # in all
        self.ran: dict[tuple[str, int], int] = {}  # how often in this call, the latest last
        self.values: dict[str, str] = {}
        self.types: dict[tuple[str, int, str, str], bool] = {}  # as sighted, and whether told
        self.uncounted: CodeType | None = None  # what a timer calls, so that no count rests on time
        self._stop, self._end = stop, 0

    def begin(self, limit: int) -> None:
        """Trace from now on, for at most that many steps."""
        self._end, self.ran, self.values = self.steps + limit, {}, {}
        sys.settrace(self._on_call)

    def renew(self) -> None:
        """Allow as many steps again, as a new call would have."""
        self._end = self.steps + self.limit

    def end(self) -> None:
        """Stop tracing."""
        sys.settrace(None)

    def _on_call(self, frame: FrameType, event: str, argument: object) -> Any:
        if frame.f_code.co_filename in self.files:
            return self._record if self.recording else self._count
        caller = frame.f_back  # which has an `f_trace` only if it is the student's
        if caller and caller.f_trace and frame.f_code is not self.uncounted:
            self.steps += _CALL_WEIGHT
        return None

    def _count(self, frame: FrameType, event: str, argument: object) -> Any:
        self.steps += 1
        if self.steps > self._end:
            self._stop("steps")
        return self._count

    def _record(self, frame: FrameType, event: str, argument: object) -> Any:
        line = self.files[frame.f_code.co_filename], frame.f_lineno
        if event == "line":
            passes = self.ran[line] = self.ran.pop(line, 0) + 1
            # Describing values at every pass would let the clock end a loop before the count.
            if line == self.watched and abs(passes - self.last_pass) <= _NEAR:
                self.values |= self._values(frame)
        elif event == "return" and len(self.types) < _MOST_TYPES:
            self._note_types(frame)
        self._count(frame, event, argument)
        return self._record

    def take_types(self) -> list[tuple[str, int, str, str]]:
        """Return the types of variables that have been seen since the last time."""
        new = [sighting for sighting, told in self.types.items() if not told]
        self.types |= dict.fromkeys(new, True)
        return new

    def _note_types(self, frame: FrameType) -> None:
        file, line = self.files[frame.f_code.co_filename], frame.f_code.co_firstlineno
        own = frame.f_locals
        fields = getattr(own.get("self"), "__dict__", {})
        for name, value in (*own.items(), *((f"self.{key}", fields[key]) for key in fields)):
            if value is not None and isinstance(name, str) and name[:2] != "__":
                self.types.setdefault((file, line, name, type(value).__name__), False)

    def _values(self, frame: FrameType) -> dict[str, str]:
        """Return what the names hold before the line runs. No property or method is called."""
        values: dict[str, str] = {}
        for name in self.variables:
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
    return _shown.repr(getattr(value, "__dict__", "") if plain else value)[:_LONGEST]
