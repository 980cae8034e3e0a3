"""Tells work that can leave nothing behind in its process, so that a new one need not be forked."""

import ast
import re
import sys
from collections.abc import Collection

from grader.model.submission import Discovery

# Standard modules whose only state is in their attributes, or is set anew for each run
_INERT = {
    *("__future__", "abc", "bisect", "collections", "collections.abc", "copy", "dataclasses"),
    *("enum", "functools", "heapq", "itertools", "math", "operator", "random", "re", "string"),
    *("time", "typing"),
}
_OF_SYS = {"argv", "exit", "float_info", "maxsize", "stderr", "stdin", "stdout"}  # likewise
_REACHES_FURTHER = re.compile(r"__import__|__del__|\b(exec|eval)\b|\bopen *\(")


def modules_to_watch(found: Discovery) -> list[str]:
    """Return the modules whose attributes must be as they were."""
    return sorted(_INERT.intersection(found.imports).difference(found.shadows))


def is_inert(found: Discovery, given: Collection[str]) -> bool:
    """Return whether it uses nothing but those, the given packages and its own files."""
    own = {part for file in found.files for part in file.removesuffix(".py").split("/")}
    own = {*given, *(own - sys.stdlib_module_names)}
    others = {name for name in found.imports if name.partition(".")[0] not in own}
    others -= set(modules_to_watch(found))
    if "sys" in others and all(map(_only_reads_sys, found.trees.values())):
        others.remove("sys")
    return not (others or any(map(_REACHES_FURTHER.search, found.files.values())))


def _only_reads_sys(tree: ast.Module) -> bool:
    harmless = set()
    for node in ast.walk(tree):  # which comes to an attribute before its owner
        match node:
            case ast.Attribute(value=ast.Name(id="sys"), ctx=ast.Load()) if node.attr in _OF_SYS:
                harmless.add(node.value)
            case ast.Name(id="sys") if node not in harmless:
                return False
            case ast.alias(name="sys") if node.asname:
                return False
            case ast.ImportFrom(module="sys") if {one.name for one in node.names} - _OF_SYS:
                return False
    return True
