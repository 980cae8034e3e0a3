"""Runs beside the driver: lets one process try many versions of the work on the same tests."""

import inspect
import marshal
import os
import sys
from collections.abc import Callable, Iterable
from pathlib import Path
from types import ModuleType
from typing import Any

import pytest

_MARKS_THAT_ACT = "skip", "skipif", "xfail", "filterwarnings"


class Again:
    """What must be put back before each version."""

    file: Path  # of the tests

    def __init__(self, is_ours: Callable[[Any], bool]) -> None:
        self._is_ours = is_ours
        self.used: set[Any] = set()  # the tests that have run since
        self._saved: dict[Any, bytes] | None = {}  # their parameters, if all are plain data
        self._modules: list[tuple[str, ModuleType]] = []
        self._known: set[str] = set()

    def note(self, file: Path, items: Iterable[Any]) -> None:
        """Keep the tests' parameters as they are before any version has changed them."""
        self.file = file
        try:
            self._saved = {item: marshal.dumps(parameters_of(item)) for item in items}
        except ValueError:
            self._saved = None

    def modules(self) -> list[tuple[str, ModuleType]]:
        """Return the course's modules that are loaded, each with its file."""
        if not self._known.issuperset(sys.modules):
            self._known.update(sys.modules)
            files = [
                (getattr(m, "__dict__", {}).get("__file__", ""), m)
                for m in list(sys.modules.values())
            ]
            self._modules = [(os.path.abspath(f), m) for f, m in files if self._is_ours(f)]
        return self._modules

    def restore_parameters(self) -> bool:
        """Return False if the tests must be collected anew: a parameter may come from the work."""
        used, self.used = self.used, set()
        for item in used if self._saved else ():
            parameters_of(item).update(marshal.loads((self._saved or {})[item]))
        return self._saved is not None


def parameters_of(item: Any) -> dict[str, Any]:
    return item.callspec.params if hasattr(item, "callspec") else {}


def needs_no_pytest(item: Any) -> bool:
    """Return whether a test is a plain function, with no fixture and no mark that acts."""
    if type(item) is not pytest.Function or item.cls or inspect.iscoroutinefunction(item.obj):
        return False
    fixtures = item._fixtureinfo.name2fixturedefs.values()
    is_own = all(one[-1].func.__name__ == "get_direct_param_fixture_func" for one in fixtures)
    marks = {mark.name for mark in item.iter_markers()}
    takes = set(item.fixturenames) - {"request"} | set(item._fixtureinfo.argnames)
    return is_own and takes == set(parameters_of(item)) and marks.isdisjoint(_MARKS_THAT_ACT)
