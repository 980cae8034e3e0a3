"""Runs beside the driver: tells which name the work lacks, and stands in for it."""

import re
import sys
from difflib import get_close_matches
from typing import Any, NoReturn

import pytest

_LACKS = r"cannot import name '(?P<name>\w+)' from '(?P<module>[\w.]+)'"
_LACKS_TOO = r"module '(?P<module>[\w.]+)' has no attribute '(?P<name>\w+)'"


def lacking(program: Any, error: BaseException) -> tuple[str, str, str] | None:
    """Return the student's module that lacks a name which a test wants, and a near name in it."""
    text = str(error)
    said = re.match(_LACKS, text) or re.match(_LACKS_TOO, text) or re.match(Absent.SAID, text)
    module = sys.modules.get(said["module"].replace("/", ".")) if said else None
    if not (said and module in program.modules):
        return None
    assert module
    own = {
        name.lower().replace("_", ""): name
        for name, value in vars(module).items()
        if getattr(value, "__module__", "") == module.__name__
    }
    near = get_close_matches(said["name"].lower().replace("_", ""), own, 1, 0.9)
    return module.__name__, said["name"], own[near[0]] if near else ""


class Absent:
    """Stands for a name that is missing, so that only the tests which use it fail."""

    SAID = r"(?P<module>[\w/]+)\.py does not define (?P<name>\w+)"

    def __init__(self, module: str, name: str) -> None:
        self._problem = f"{module.replace('.', '/')}.py does not define {name}"

    def _fail(self, *arguments: object, **options: object) -> NoReturn:
        pytest.fail(self._problem)

    __call__ = __bool__ = __eq__ = __ne__ = __iter__ = __len__ = __getitem__ = __str__ = _fail
    __instancecheck__ = __subclasscheck__ = _fail
    __hash__ = object.__hash__

    def __getattr__(self, name: str) -> NoReturn:
        if name.startswith(("_", "pytest")):  # pytest looks over every name in a test file
            raise AttributeError(name)
        self._fail()
