"""The driver of a check that has none. It makes the calls of `grader.model.calling.Caller`."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterator, Mapping, MappingView, Sequence, Set
from enum import Enum
from itertools import takewhile
from numbers import Integral, Real
from typing import Any

Program = Any  # the plugin page lists its members

_MOST_CHARACTERS, _MOST_DEPTH, _MOST_BITS = 900_000, 12, 3000

theirs: list[Any] = []  # an object is known by its place here
numbers: dict[int, int] = {}  # that place, by its id
ours: dict[int, Any] = {}  # what stands for each thing that was handed over
room = 0  # for the parts of the value that is being sent


class Stopped(BaseException):
    """The grader has seen enough."""


class TooLarge(Exception):
    """The value cannot be sent."""


def begin(program: Program) -> None:
    for kept in (theirs, numbers, ours):
        kept.clear()


def make(program: Program, arguments: list[Any]) -> object:
    return _reply(program, program.target, arguments, _reference)


def call(program: Program, number: int, method: str, arguments: list[Any]) -> object:
    if number < 0:
        return _reply(program, program.target, arguments, _sendable)
    function = getattr(theirs[number], method, None)
    if not callable(function):
        kind = type(theirs[number])
        if function is not None and callable(getattr(kind, method, None)):
            return "unfit", f"`self.{method}` has been given a value, which hides that method"
        if isinstance(getattr(kind, method, None), property):
            return "unfit", f"{method} must be a method, not a property"
        return "unfit", f"{kind.__name__} has no method {method}"
    return _reply(program, function, arguments, _sendable)


def _reply(program: Program, function: Any, arguments: list[Any], send: Any) -> object:
    values = [_decoded(program, one) for one in arguments]
    try:
        result = function(*values)
    except TypeError as error:
        if error.__traceback__ and error.__traceback__.tb_next:  # it is from inside their code
            raise
        return "unfit", str(error)
    try:
        return "value", send(result)
    except TooLarge as error:
        return "unfit", f"what it returned is {error}"


def _sendable(value: object) -> object:
    global room
    room = _MOST_CHARACTERS
    data = _encoded(value, _MOST_DEPTH)
    if isinstance(data, list | dict | str) and len(json.dumps(data)) > _MOST_CHARACTERS:
        raise TooLarge(f"over {_MOST_CHARACTERS:,} characters long")
    return data


def _encoded(value: Any, depth: int) -> object:
    global room
    room -= 1 + (len(value) if isinstance(value, str | list | tuple) else 0)
    if room < 0 or (isinstance(value, int) and value.bit_length() > _MOST_BITS):
        raise TooLarge("too large")
    if value is None or isinstance(value, bool | int | float | str):
        return value
    if id(value) in numbers:
        return _reference(value)
    if depth < 0:
        raise TooLarge("nested too deeply")
    if isinstance(value, Enum):
        return value.name
    if isinstance(value, Real):
        return _encoded(int(value), depth) if isinstance(value, Integral) else float(value)
    if type(value).__module__ == "numpy" and hasattr(value, "tolist"):
        return _encoded(value.tolist(), depth - 1)
    fields, own = getattr(value, "__dataclass_fields__", None), vars(type(value)).items()
    if fields and not any(callable(member) and name[0] != "_" for name, member in own):
        return [_encoded(getattr(value, name, None), depth - 1) for name in fields]
    if isinstance(value, Mapping):
        return {"dict": [[_encoded(part, depth - 1) for part in pair] for pair in value.items()]}
    is_lazy = isinstance(value, Iterator) and type(value).__module__ in ("builtins", "itertools")
    if is_lazy or isinstance(value, Set | Sequence | MappingView):
        parts = [_encoded(part, depth - 1) for part in value]
        if isinstance(value, Set):
            return {"set": parts, "ordered": isinstance(value, MappingView)}
        return parts
    handed = ({"ours": [number, ""]} for number, thing in ours.items() if thing is value)
    return next(handed, None) or _reference(value)


def _reference(thing: object) -> object:
    if numbers.setdefault(id(thing), len(theirs)) == len(theirs):
        theirs.append(thing)
    return {"theirs": [numbers[id(thing)], type(thing).__name__[:60]]}


def _decoded(program: Program, data: Any) -> Any:
    if isinstance(data, list):
        return [_decoded(program, part) for part in data]
    if not isinstance(data, dict):
        return data
    if "tuple" in data:
        return tuple(_decoded(program, data["tuple"]))
    if "set" in data:
        return set(map(_hashable, _decoded(program, data["set"])))
    if "dict" in data:
        return {_hashable(key): value for key, value in _decoded(program, data["dict"])}
    if "theirs" in data:
        return theirs[data["theirs"][0]]
    number, name = data["ours"]
    if number not in ours:
        methods = {
            method or "__call__": _asking(program, number, method, parameters)
            for method, parameters in data["methods"].items()
        }
        ours[number] = type(name, (), methods | {"__repr__": lambda self: f"<{name}>"})()
    return ours[number]


def _hashable(value: Any) -> object:
    if isinstance(value, list | tuple):
        return tuple(map(_hashable, value))
    return frozenset(value) if isinstance(value, set) else value


def _asking(program: Program, number: int, method: str, names: list[str]) -> Callable[..., object]:
    def ask(self: object, *arguments: object, **named: object) -> object:
        arguments += tuple(map(named.pop, takewhile(named.__contains__, names[len(arguments) :])))
        if named:
            raise TypeError(f"{method or 'it'} cannot take {min(named)} here")
        answer = program.ask(["asks", number, method, _sendable(arguments)])
        if not answer:
            raise Stopped
        return _decoded(program, answer[0])

    return ask
