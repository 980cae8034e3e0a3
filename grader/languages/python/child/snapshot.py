"""Notices and undoes what a student's code does to modules that are not its own."""

from collections.abc import Iterable
from types import ModuleType
from typing import Any

_ABSENT = object()


class Snapshot:
    """The attributes of some modules, of their classes, and of instances such as an Enum's."""

    def __init__(self, modules: Iterable[ModuleType]) -> None:
        owners: list[Any] = []
        for module in modules:
            classes = [value for value in vars(module).values() if isinstance(value, type)]
            classes = [value for value in classes if value.__module__ == module.__name__]
            constants = [v for kind in classes for v in vars(kind).values() if type(v) is kind]
            owners += [module, *classes, *(v for v in constants if hasattr(v, "__dict__"))]
        self._originals = [(owner, vars(owner), dict(vars(owner))) for owner in owners]

    def holds(self) -> bool:
        """Return whether nothing has changed."""
        return all(now == original for _, now, original in self._originals)

    def restore(self, additions: bool) -> list[str]:
        """Undo the changes, and return the names that had been replaced."""
        replaced = []
        for owner, now, original in self._originals:
            if now == original:
                continue
            # Through `type`, because an Enum refuses to have its members set.
            base: Any = type if isinstance(owner, type) else object
            for key, value in original.items():
                if now.get(key, _ABSENT) is not value:
                    base.__setattr__(owner, key, value)
                    replaced.append(f"{getattr(owner, '__name__', owner)}.{key}")
            for key in now.keys() - original.keys() if additions else ():
                base.__delattr__(owner, key)
        return replaced
