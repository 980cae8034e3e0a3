"""How a test is known, the same in the sandbox and under plain pytest."""

from collections import Counter
from collections.abc import Iterable
from typing import Any


def name_of(item: Any) -> str:
    """Return a test's name as pytest has it, after the file."""
    return str(item.nodeid.partition("::")[2])


def by_key(items: Iterable[Any]) -> dict[tuple[str, int], Any]:
    """Return the tests by function and number, since a name may hold the student's values."""
    keyed, seen = {}, Counter[str]()
    for item in items:
        function = name_of(item).partition("[")[0]
        keyed[function, seen[function]] = item
        seen[function] += 1
    return keyed
