"""Small plain values as JSON, in which a tuple, a set or a dict is {"tuple": [...]} and so on."""

import math
from typing import Any

_TAGGED: dict[str, Any] = {"tuple": tuple, "set": set, "dict": dict}
_LARGEST, _DEEPEST = 1000, 6  # in characters, and in levels


class NotPlain(Exception):
    """It is an object of some class, or too large."""


def encoded(value: Any, depth: int = 0) -> Any:
    kind = type(value)
    if value is None or kind is bool or (kind in (int, float) and abs(value) < 1e100):
        return value
    if kind not in (str, list, tuple, set, dict) or len(value) > _LARGEST or depth > _DEEPEST:
        raise NotPlain
    if kind is str:
        return value
    parts = [encoded(part, depth + 1) for part in (value.items() if kind is dict else value)]
    if len(repr(parts)) > _LARGEST:
        raise NotPlain
    parts = sorted(parts, key=repr) if kind in (set, dict) else parts
    return parts if kind is list else {kind.__name__: parts}


def decoded(data: Any) -> Any:
    if isinstance(data, dict):
        [(tag, parts)] = data.items()
        return _TAGGED[tag](map(decoded, parts))
    return list(map(decoded, data)) if isinstance(data, list) else data


def agree(expected: Any, data: Any) -> bool:
    """Return whether two encoded values are equal, but for the rounding of floats."""
    if isinstance(expected, dict) and isinstance(data, dict):
        return expected.keys() == data.keys() and all(agree(expected[k], data[k]) for k in data)
    if isinstance(expected, list) and isinstance(data, list):
        return len(expected) == len(data) and all(map(agree, expected, data))
    if {type(expected), type(data)} in ({float}, {int, float}) and abs(data) < 1e100:
        return math.isclose(expected, data, rel_tol=1e-6, abs_tol=1e-9)
    return bool(expected == data)
