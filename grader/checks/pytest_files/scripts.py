"""Runs in the student's process: records the calls that a test makes, and makes them again.

A script is a list of steps. A step has the `name` that is called, what that is found `on` (a
module, or the number of the step that made an object), the `arguments`, and the `keywords` of the
last of those. `made` has the number of a step in place of each argument that is its result.
"""

import inspect
import io
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext, redirect_stdout, suppress
from importlib import import_module
from operator import attrgetter
from types import FrameType
from typing import Any

from grader.checks.pytest_files.values import NotPlain, decoded, encoded

_MOST_CALLS = 40
_LINES_OF_A_SCRIPT, _LINES_IN_ALL = 10_000, 200_000
_OUTSIDE = "open", "input", "readline", "sleep"
_RESUMED = inspect.CO_GENERATOR | inspect.CO_COROUTINE | inspect.CO_ASYNC_GENERATOR


class _TooLong(BaseException):
    pass


class _Lines:
    """Counts the solution's lines, so that the same scripts are too long on any machine."""

    def __init__(self, program: Any) -> None:
        self._names, self.count, self._end = program.names, 0, 0

    @contextmanager
    def limited(self) -> Iterator[None]:
        self._end = self.count + _LINES_OF_A_SCRIPT
        sys.settrace(self._trace)
        try:
            with suppress(_TooLong):
                yield
        finally:
            sys.settrace(None)

    def _trace(self, frame: FrameType, event: str, argument: object) -> Any:
        if frame.f_code.co_filename not in self._names:
            return None
        self.count += 1
        if self.count > self._end:
            raise _TooLong
        return self._trace


class _Recorder:
    """It stops at the first call that does not fit. The steps before that are still a script."""

    def __init__(self, program: Any) -> None:
        self.steps: list[dict[str, Any]] = []
        self._results: list[object] = []
        self._names, self._modules = program.names, {one.__name__ for one in program.modules}
        self._open: tuple[FrameType, dict[str, Any], object] | None = None

    def watch(self, frame: FrameType, event: str, argument: Any) -> None:
        try:
            if not self._open:
                self._open = self._begun(frame) if event == "call" else None
            elif event == "return" and frame is self._open[0]:
                _, step, new = self._open
                if step:
                    self.steps.append(step)
                    self._results.append(argument if new is None else new)
                self._open = None
            elif frame.f_globals.get("__name__") == "unittest.mock" or (
                event == "c_call" and argument.__name__ in _OUTSIDE
            ):
                raise NotPlain
        except Exception:
            sys.setprofile(None)

    def _begun(self, frame: FrameType) -> tuple[FrameType, dict[str, Any], object] | None:
        code, name = frame.f_code, frame.f_code.co_name
        if code.co_filename not in self._names and name != "__init__":
            return None
        first: Any = frame.f_locals.get(code.co_varnames[0]) if code.co_argcount else None
        is_theirs, new = type(first).__module__ in self._modules, None
        member = inspect.getattr_static(type(first), name, None) if is_theirs else None
        if name == "__init__" and not is_theirs:
            return None
        if isinstance(member, property) and code.co_argcount == 1:
            return frame, {}, None  # it is read after each step, as an attribute
        on: str | int | None
        if name == "__init__":
            on, name, new = type(first).__module__, type(first).__qualname__, first
            function = first.__init__
        elif inspect.isfunction(member):
            on, function = self._maker(first), getattr(first, name)
        else:
            on, name = frame.f_globals["__name__"], getattr(code, "co_qualname", name)
            function = attrgetter(name)(sys.modules[frame.f_globals["__name__"]])
        if on is None or code.co_flags & _RESUMED or len(self.steps) == _MOST_CALLS:
            raise NotPlain
        values, keywords = _arguments(function, frame.f_locals)
        made = list(map(self._maker, values))
        plain = [encoded(v) if at is None else None for v, at in zip(values, made, strict=True)]
        step = {"on": on, "name": name, "arguments": plain, "keywords": keywords, "made": made}
        return frame, step, new

    def _maker(self, value: object) -> int | None:
        if value is None or isinstance(value, int | float):
            return None
        return next((at for at, result in enumerate(self._results) if result is value), None)


def _arguments(function: Any, given: Any) -> tuple[list[Any], list[str]]:
    """Defaults are left out, since other work need not have those parameters."""
    values, keywords, has_gap = [], dict[str, Any](), False
    for name, parameter in inspect.signature(function).parameters.items():
        if parameter.kind == parameter.VAR_POSITIONAL:
            values += given[name]
        elif parameter.kind == parameter.VAR_KEYWORD:
            keywords |= given[name]
        elif given[name] is parameter.default:
            has_gap = True
        elif has_gap or parameter.kind == parameter.KEYWORD_ONLY:
            keywords[name] = given[name]
        else:
            values.append(given[name])
    return [*values, *keywords.values()], list(keywords)


def record(program: Any, run_test: Callable[[], object]) -> list[dict[str, Any]]:
    """Return the script of a test."""
    recorder = _Recorder(program)
    with suppress(Exception), _Lines(program).limited():
        sys.setprofile(recorder.watch)
        try:
            run_test()
        finally:
            sys.setprofile(None)
    return recorder.steps


def replay(program: Any, scripts: list[Any], attributes: list[str], counts: bool) -> list[Any]:
    """Return what is seen after each step of each. With `counts`, a long one is cut short."""
    lines, seen = _Lines(program), [list[Any]() for _ in scripts]
    for script, own in zip(scripts, seen, strict=True):
        results: list[Any] = []
        with redirect_stdout(io.StringIO()), lines.limited() if counts else nullcontext():
            for step in script if lines.count < _LINES_IN_ALL else ():
                program.tracer.renew()
                own.append(_take(step, results, attributes))
    return seen


def _take(step: dict[str, Any], results: list[Any], attributes: list[str]) -> dict[str, Any]:
    on, keywords = step["on"], step["keywords"]
    pairs = zip(step["arguments"], step["made"], strict=True)
    values = [decoded(data) if at is None else results[at] for data, at in pairs]
    count = len(values) - len(keywords)
    try:
        owner = results[on] if isinstance(on, int) else import_module(on)
        named = dict(zip(keywords, values[count:], strict=True))
        results.append(attrgetter(step["name"])(owner)(*values[:count], **named))
    except (Exception, SystemExit):
        results.append(None)
        return {"raised": True}
    seen = {"raised": False}
    for key, value in [("result", results[-1]), *enumerate(values)]:
        with suppress(NotPlain):
            seen[str(key)] = encoded(value)
    for key, value in ("result", results[-1]), ("self", owner if isinstance(on, int) else None):
        for name in attributes if type(value).__module__ != "builtins" else ():
            with suppress(Exception):
                seen[f"{key}.{name}"] = encoded(getattr(value, name))
    return seen
