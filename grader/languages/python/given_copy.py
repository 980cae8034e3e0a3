"""Recognises the student's copy of the given package, which is never run."""

import ast
import re

from grader.languages.python.definitions import parse
from grader.model.assignment import Assignment


def original_of(path: str, source: str, assignment: Assignment) -> str | None:
    """Return the given file of which this is a copy, changed or not."""
    for given, text in assignment.given.items():
        if f"/{path}".lower().endswith(f"/{given}".lower()):
            return given
        # A package squashed into one file. A student's own `maze.py` defines other classes.
        package = given.removesuffix("/__init__.py")
        if f"/{path}".lower().endswith(f"/{package}.py") and _classes(source) & _classes(text):
            return given
    return None


def differs(copy: str, original: str) -> bool:
    """Return whether the code differs, layout and comments aside."""
    if copy == original:
        return False
    ours, theirs = parse(original), parse(copy)
    try:
        return not (ours and theirs) or ast.dump(ours) != ast.dump(theirs)
    except RecursionError:
        return True


def _classes(source: str) -> set[str]:
    return set(re.findall(r"^class (\w+)", source, re.MULTILINE))
