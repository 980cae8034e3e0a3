"""What the values in one place of the tests have in common, which a variation must keep."""

import operator
from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise, permutations
from typing import Any

_ORDERS: tuple[Callable[[Any, Any], Any], ...] = operator.lt, operator.le, operator.gt, operator.ge
_SORTS = {int: "number", float: "number", str: "text", list: "list", tuple: "list"}
_REACH = 5  # values that are further apart in a row are not compared


def sort_of(value: object) -> str:
    """Return what it is, as far as that decides which values it is like."""
    return _SORTS.get(type(value), type(value).__name__)


def numbers_in(value: Any) -> list[float]:
    """Return those at any depth of lists."""
    if sort_of(value) == "list":
        return [number for part in value for number in numbers_in(part)]
    return [value] if sort_of(value) == "number" else []


def lacked_by_list(items: Sequence[Any]) -> set[object]:
    """Return the properties, such as being sorted, that it or one of its columns does not have."""
    lacked: set[object] = {"distinct"} if len(set(map(repr, items))) < len(items) else set()
    sorts = set(map(sort_of, items))
    if sorts in ({"number"}, {"text"}):
        lacked |= {order for order in _ORDERS if not all(order(*two) for two in pairwise(items))}
    if sorts == {"number"} and set(items) - {*range(len(items) + 1)}:
        lacked.add("positions in itself")
    if sorts in ({"list"}, {"text"}):
        lengths = set(map(len, items))
        lacked |= {"rectangular"} if len(lengths) > 1 else set()
        lacked |= {"square"} if lengths != {len(items)} else set()
    for at, column in enumerate(zip(*items, strict=False)) if sorts == {"list"} else ():
        lacked |= {(at, one) for one in lacked_by_list(column)}
    return lacked


def lacked_by_row(row: Sequence[Any]) -> set[object]:
    """Return the relations that do not hold between its values, such as a call's arguments."""
    lacked = lacked_by_list([value for value in row if sort_of(value) == "number"])
    for (at, one), (to, other) in permutations(enumerate(row), 2):
        if abs(at - to) <= _REACH:
            lacked |= {(at, to, name) for name, holds in _relations(one, other) if not holds}
    return lacked


def _relations(one: Any, other: Any) -> Iterator[tuple[str, bool]]:
    sorts, sized = (sort_of(one), sort_of(other)), ("text", "list", "dict", "set")
    if sorts[0] == sorts[1]:
        yield "differs", one != other
    if sorts == ("number", "number"):
        yield "at most", one <= other
    if sorts[1] in sized:
        yield "member", one in (other if sorts == ("text", "text") else list(other))
        if sorts[0] in sized:
            yield "no longer", len(one) <= len(other)
        elif sorts[0] == "number":
            yield "index", -len(other) <= one < len(other)
            yield "count", one <= len(other)
            yield "length", one == len(other)
