"""Values as they cross to the student's code and back, the same in every language.

On the wire, nothing, a truth value, a number, text and a list are themselves. Anything else is a
mapping with one key: `tuple`, `set`, `dict` (as pairs), `theirs` or `ours` (an object's number, and
the name of its class). A set that has an order of its own also has the key `ordered`.
"""

import json
from collections.abc import Callable, Iterable, Iterator, Set
from itertools import islice
from typing import Any

from grader.model.text import one_line
from grader.model.wire import has_shape

_SCALARS = type(None), bool, int, float, str
_MOST_SHOWN = 40  # entries of one collection
_LONGEST_SHOWN = 120  # characters


class Items(list[Any]):
    """A list, tuple or array from the student. Which it was must not decide a grade."""

    @property  # type: ignore[misc]
    def __class__(self) -> Any:
        """For `isinstance`, which asks this as well as the true type."""
        return tuple

    def __reduce_ex__(self, protocol: object) -> tuple[Any, ...]:
        return Items, (list(self),)

    def __eq__(self, other: object) -> bool:
        return list.__eq__(self, list(other) if isinstance(other, tuple) else other)

    def __ne__(self, other: object) -> bool:
        return not self == other

    def __hash__(self) -> int:  # type: ignore[override]
        return hash(tuple(self))


class Members(frozenset[Any]):
    """A set from the student. It keeps their order, since Python's own varies from run to run."""

    _order: Items

    def __new__(cls, members: Iterable[object]) -> "Members":
        order = Items(dict.fromkeys(members))
        made = super().__new__(cls, order)
        made._order = order
        return made

    @property  # type: ignore[misc]
    def __class__(self) -> Any:
        return set

    def __reduce_ex__(self, protocol: object) -> tuple[Any, ...]:
        return type(self), (list(self),)

    def __iter__(self) -> Iterator[Any]:
        return iter(self._order)

    def __repr__(self) -> str:
        return f"{{{repr(self._order)[1:-1]}}}" if self else "set()"


class OrderedMembers(Members):
    """The keys of a dict, or a TreeSet or the like. It passes for a list as well as a set."""

    @property  # type: ignore[misc]
    def __class__(self) -> Any:
        return list

    def __getitem__(self, at: Any) -> Any:
        return self._order[at]

    def __eq__(self, other: object) -> bool:
        if isinstance(other, Set):
            return frozenset(self) == other
        return self._order == other

    def __ne__(self, other: object) -> bool:
        return not self == other

    __hash__ = frozenset.__hash__


def encoded(value: object, of_object: Callable[[object], object]) -> object:
    """Return a value as the wire has it. `of_object` does that for what is not plain data."""

    def each(parts: Iterable[object]) -> list[object]:
        return [encoded(part, of_object) for part in parts]

    if isinstance(value, _SCALARS):
        return value
    if isinstance(value, list | range):
        return each(value)
    if isinstance(value, tuple):
        return {"tuple": each(value)}
    if isinstance(value, set | frozenset):
        return {"set": sorted(each(value), key=json.dumps)}  # a set's own order varies
    if isinstance(value, dict):
        return {"dict": [each(pair) for pair in value.items()]}
    return of_object(value)


def decoded(data: Any, of_object: Callable[[str, int, str], object]) -> Any:
    """Return the value that a child has sent. Raise TypeError if it is none."""
    if isinstance(data, list):
        return Items(decoded(part, of_object) for part in data)
    if not isinstance(data, dict):
        return data if data == data else "NaN"  # as a float, it would pass `abs(a - b) > limit`
    if has_shape(data, {"set": list}):
        return (OrderedMembers if data.get("ordered") else Members)(decoded(data["set"], of_object))
    if has_shape(data, {"dict": [(object, object)]}):
        return dict(decoded(data["dict"], of_object))
    for whose in ("theirs", "ours"):
        if has_shape(data, {whose: (int, str)}):
            return of_object(whose, *data[whose])
    raise TypeError("not a value")


def shown(data: Any, language: str) -> str:
    """Return a value from the wire, as a student of that language would write it."""
    return one_line(_written(data, language), _LONGEST_SHOWN)


def _written(data: Any, language: str) -> str:
    def joined(texts: Iterable[str]) -> str:
        some = list(islice(texts, _MOST_SHOWN + 1))
        return ", ".join([*some[:-1], "..."] if len(some) > _MOST_SHOWN else some)

    def write(part: Any) -> str:
        return _written(part, language)[: _LONGEST_SHOWN + 1]

    if isinstance(data, list):
        return f"[{joined(map(write, data))}]"
    if not isinstance(data, dict):
        as_json = language != "python" or isinstance(data, str)
        return json.dumps(data, ensure_ascii=False) if as_json else repr(data)
    if "set" in data:
        return f"{{{joined(map(write, data['set']))}}}"
    if "dict" in data:
        return f"{{{joined(f'{write(key)}: {write(value)}' for key, value in data['dict'])}}}"
    if "tuple" in data:
        inner = joined(map(write, data["tuple"]))
        return f"({inner})" if language == "python" else f"[{inner}]"
    return f"<{(data.get('theirs') or data['ours'])[1]}>"
