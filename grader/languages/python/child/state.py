"""A fingerprint of all that the student's functions can see once their files are loaded."""

from collections import deque
from collections.abc import Iterable, Iterator
from types import CodeType, FunctionType, ModuleType
from typing import Any


def fingerprint(modules: Iterable[ModuleType], codes: Iterable[CodeType]) -> str:
    """Return a hash of the top-level variables that any function names, with all they hold."""
    used = {name for code in codes for inner in _functions(code) for name in inner.co_names}
    digest, seen = 0, dict[int, tuple[int, object]]()
    waiting: deque[Any] = deque(
        part
        for module in modules
        for name, value in sorted(vars(module).items())
        if (name in used or callable(value)) and not name.startswith("__")
        for part in (name, value)
    )
    while waiting:
        value = waiting.popleft()
        if isinstance(value, str | bytes | int | float | None):
            digest = hash((digest, ascii(value)))
        elif id(value) in seen:
            digest = hash((digest, seen[id(value)][0]))
        else:
            seen[id(value)] = len(seen), value
            parts = _parts(value)
            digest = hash((digest, type(value).__name__, len(parts)))
            waiting += parts
    return str(digest)


def _functions(code: CodeType) -> Iterator[CodeType]:
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            yield inner
            yield from _functions(inner)


def _parts(value: Any) -> list[object]:
    if isinstance(value, dict):
        return [*value, *value.values()]
    if isinstance(value, list | tuple | set | frozenset | deque | bytearray):
        return list(value)
    if isinstance(value, ModuleType):
        return [value.__name__]
    if isinstance(value, FunctionType | type) and not value.__module__.startswith("submission"):
        return [value.__qualname__]
    if isinstance(value, FunctionType):
        cells = [
            cell.cell_contents for cell in value.__closure__ or () if "empty" not in repr(cell)
        ]
        return [value.__code__.co_firstlineno, value.__defaults__, vars(value), *cells]
    if hasattr(value, "__dict__"):
        return [dict(vars(value))]
    slots = (name for kind in type(value).__mro__ for name in getattr(kind, "__slots__", ()))
    opaque = not hasattr(type(value), "__slots__") and type(value).__module__ != "builtins"
    return [repr(value)] if opaque else [getattr(value, n, None) for n in slots if n[:2] != "__"]
