"""Ends a loop at once if it can be shown to be endless, in place of waiting for the time limit.

Code that comes back to the same place with the same values, and has read nothing else, will do so
for ever. This only saves time: whatever is not understood here is left to the clock.
"""

import builtins
import dis
import gc
import math
import signal
import sys
import types
from collections import defaultdict, deque
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import lru_cache
from types import CodeType, FrameType
from typing import TYPE_CHECKING, Any, NoReturn

from grader.languages.python.child.position import stack_of
from grader.languages.python.child.waits import is_alone
from grader.sandbox.child.wire import leave

if TYPE_CHECKING:
    from grader.languages.python.child.program import Program

_TICK = 0.01  # seconds of CPU
_MOST_EVENTS, _MOST_PASSES, _MOST_VALUES = 3000, 12, 1000  # of one attempt
_ATOMS = {type(None), bool, int, float, complex, str, bytes, range}
# Types whose whole state is the objects that they refer to
_HOLDERS = {
    *(object, list, tuple, dict, set, frozenset, deque, defaultdict),
    *(property, staticmethod, classmethod, types.CellType, types.MethodType),
}
_PURE = "abs all any bin callable chr divmod format hash isinstance issubclass iter len max min "
_PURE += "next ord pow repr round sorted sum"
_SAFE_DUNDERS = {"__class__", "__init__", "__name__", "__new__"}
_PLAIN_JUMPS = "JUMP_ABSOLUTE", "JUMP_BACKWARD"
_IN_C = types.BuiltinFunctionType, types.WrapperDescriptorType, types.MethodDescriptorType
_Ran = dict[tuple[CodeType, int | None], dict[str, Any]]  # each line that ran, with its globals


class _UnknownError(Exception):
    """The loop has something whose state cannot be seen."""


def watch_for_loops(program: "Program") -> None:
    """Look at each call that has run for a while, and twice more if it goes on."""
    request, ticks, first = 0, 0, round(program.first_look_at_a_loop / _TICK)

    def on_tick(number: int, frame: FrameType | None) -> None:
        nonlocal request, ticks
        ticks, request = ticks + 1 if request == program.wire.requests else 1, program.wire.requests
        with suppress(RecursionError):
            if ticks in (first, 2 * first, 4 * first) and frame and _is_undisturbed():
                if _jumps_to_itself(frame):
                    report(frame)
                if not sys.gettrace():  # as in a trial, whose steps are counted
                    _Attempt(frame, lambda: request == program.wire.requests, report)

    def report(frame: FrameType) -> NoReturn:
        frames = program.known_frames(stack_of(frame))
        program.wire.tell(fault="endless", type="", text="", frames=frames, fatal=True)
        leave(0)

    if sys.platform != "win32":
        program.tracer.uncounted = on_tick.__code__
        signal.signal(signal.SIGVTALRM, on_tick)
        signal.setitimer(signal.ITIMER_VIRTUAL, _TICK, _TICK)


class _Attempt:
    """Traces the running code for a little while, and compares its state at each pass."""

    def __init__(
        self, frame: FrameType, same_call: Callable[[], bool], report: Callable[[FrameType], None]
    ) -> None:
        self._stack = [one for one, _ in stack_of(frame)]
        self._same_call, self._report = same_call, report
        self._ran: _Ran = {}
        self._top_line = sys.maxsize  # of those run by the last frame of `_stack`
        self._states: list[object] = []
        self._events = 0
        for one in self._stack:
            one.f_trace = self._on_event
        sys.settrace(self._on_event)

    def _on_event(self, frame: FrameType, event: str, argument: object) -> Any:
        self._events += 1
        with suppress(Exception):
            if self._events < _MOST_EVENTS and self._stack and self._same_call():
                self._note(frame, event)
                return self._on_event
        sys.settrace(None)
        for one in (frame, *self._stack):
            one.f_trace = None
        return None

    def _note(self, frame: FrameType, event: str) -> None:
        if event == "line":
            self._ran[frame.f_code, frame.f_lineno] = frame.f_globals
        if frame is not self._stack[-1]:
            return
        if event == "return":  # so the loop, if there is one, is in its caller
            self._stack.pop()
            self._top_line, self._states = sys.maxsize, []
        elif event == "line" and frame.f_lineno <= self._top_line:
            self._top_line = frame.f_lineno
            state = frame.f_lasti, len(self._ran), list(_state(frame, self._ran))
            if state in self._states and not _is_within_a_for(frame, self._ran):
                self._report(frame)
            self._states.append(state)
            if len(self._states) > _MOST_PASSES:
                raise _UnknownError


def _is_undisturbed() -> bool:
    """Return whether no thread or alarm could end its loop."""
    alarms = (signal.getitimer(timer)[0] for timer in (signal.ITIMER_REAL, signal.ITIMER_PROF))
    return is_alone() and not any(alarms)


@lru_cache(maxsize=64)
def _instructions(code: CodeType) -> list[tuple[int | None, dis.Instruction]]:
    """Return each with its line."""
    lines = {at: line for start, end, line in code.co_lines() for at in range(start, end, 2)}
    return [(lines.get(one.offset), one) for one in dis.get_instructions(code)]


def _jumps_to_itself(frame: FrameType) -> bool:
    """Return whether it is at `while True: pass`, of which older Pythons tell a tracer nothing."""
    jumps = (one for _, one in _instructions(frame.f_code) if one.opname in _PLAIN_JUMPS)
    return any(one.offset == one.argval == frame.f_lasti for one in jumps)


def _is_within_a_for(frame: FrameType, ran: _Ran) -> bool:
    """Return whether a `for` may be moving on. How far it has come is in no variable."""
    return any(
        one.offset <= frame.f_lasti and (frame.f_lasti < one.argval or line == frame.f_lineno)
        for line, one in _instructions(frame.f_code)
        if one.opname == "FOR_ITER" and (frame.f_code, line) in ran
    )


def _state(frame: FrameType, ran: _Ran) -> Iterator[object]:
    """Yield a description of every value that the lines which ran could reach."""
    names: set[str] = set()
    waiting: list[object] = [] if frame.f_locals is frame.f_globals else [dict(frame.f_locals)]
    for code, scope in {code: scope for (code, _), scope in ran.items()}.items():
        for line, one in _instructions(code):
            if one.opcode not in dis.hasname or (code, line) not in ran:
                continue
            name = one.argval
            if "IMPORT" in one.opname or (name[:2] == "__" and name not in _SAFE_DUNDERS):
                raise _UnknownError
            names.add(name)
            if one.opname.endswith(("_GLOBAL", "_NAME")):
                waiting.append(scope.get(name, vars(builtins).get(name)))
    seen: dict[int, tuple[int, object]] = {}
    for value in waiting:  # which grows
        if len(waiting) > _MOST_VALUES:
            raise _UnknownError
        if id(value) in seen:
            yield seen[id(value)][0]
            continue
        if type(value) not in _ATOMS:
            seen[id(value)] = len(seen), value
        label, parts = _opened(value, names)
        yield label, len(parts)
        waiting += parts


def _opened(value: Any, names: set[str]) -> tuple[object, list[object]]:
    """Return what tells the value from others, and the values in it. No code of theirs is run."""
    kind = type(value)
    if kind in _ATOMS:
        return (kind, value), []
    if kind is types.ModuleType:
        return id(value), [part for name, part in vars(value).items() if name in names]
    if kind is types.FunctionType:
        own = value.__defaults__, value.__kwdefaults__, value.__closure__, value.__dict__
        return value.__code__, list(own)
    if kind is types.BuiltinFunctionType:
        owner = value.__self__
        if owner is math or (owner is builtins and value.__name__ in _PURE.split()):
            return id(value), []
        if type(owner) in _HOLDERS | _ATOMS and owner is not None:
            return value.__name__, [owner]
    elif kind is types.MemberDescriptorType:  # a slot
        return id(value), []
    elif issubclass(kind, type):
        return id(value), _in_class(value, names)
    elif all(base in _HOLDERS | _ATOMS or _is_in_python(base) for base in kind.__mro__):
        with suppress(AttributeError):
            object.__getattribute__(value, "__dict__")  # so that it is among the referents
        keys = list(dict.keys(value)) if issubclass(kind, dict) else []
        label = [vars(base)["__repr__"](value) for base in kind.__mro__ if base in _ATOMS]
        return (id(kind), label), [*keys, *gc.get_referents(value)]
    raise _UnknownError


def _in_class(kind: type, names: set[str]) -> list[object]:
    if not _is_in_python(kind):
        if kind not in _HOLDERS and kind.__module__ != "builtins":
            raise _UnknownError
        return []
    called = types.FunctionType, types.BuiltinFunctionType  # even unnamed, as `__eq__` is
    members = vars(kind).items()
    parts = [v for name, v in members if name in names or (name[:2] == "__" and type(v) in called)]
    return [type(kind), *kind.__bases__, *parts]


def _is_in_python(kind: type) -> bool:
    """Return whether a class has no code in C, which could keep state out of sight."""
    owners = (
        member.__self__ if type(member) is types.BuiltinFunctionType else member.__objclass__
        for member in vars(kind).values()
        if type(member) in _IN_C
    )
    return not any(owner is kind for owner in owners)
