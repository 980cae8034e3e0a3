"""Tells a mistake in a driver from one of the student's that only shows inside the driver.

A method that is missing, or a result that is None, raises on a line of the driver, and so does a
typo. The student is charged only if that line handles something that came from their code.
"""

import ast
import re
from collections.abc import Collection, Iterator, Sequence
from difflib import get_close_matches
from functools import cache

from grader.model.faults import CheckFault, Fault
from grader.model.text import quote

_DRIVER = re.compile(r"<driver (\d{1,3})>")
_FROM_THE_STUDENT = {"target", "modules"}  # the members of `program` that hold their code
_NEVER_THEIRS = ("NameError", "UnboundLocalError", "ImportError", "ModuleNotFoundError")
_NO_ATTRIBUTE = re.compile(
    r"(?:(module) |type object )?'([\w.]+)'(?: object)? has no attribute '(\w+)'"
)


def excuse_student(
    fault: Fault,
    in_their_code: bool,
    drivers: Sequence[str],
    methods: Collection[str],
    files: Collection[str],
) -> None:
    """Raise CheckFault if the exception is a driver's own. `methods` are those of the role."""
    lines = [
        (drivers[int(found[1])], line, function)
        for file, line, function in fault.frames
        if (found := _DRIVER.fullmatch(file)) and int(found[1]) < len(drivers)
    ]
    if fault.kind != "exception" or not lines:
        return
    innermost = bool(_DRIVER.fullmatch(fault.frames[-1][0]))
    handles_theirs = any(line in _lines_that_handle_theirs(source) for source, line, _ in lines)
    if (innermost and _is_misspelt(fault, methods, files)) or not (in_their_code or handles_theirs):
        _, line, function = lines[-1]
        where = f"in {quote(function)}, on line {line}" if line else f"calling {quote(function)}"
        raise CheckFault(f"a check's driver failed {where}: {quote(f'{fault.type}: {fault.text}')}")


def _is_misspelt(fault: Fault, methods: Collection[str], files: Collection[str]) -> bool:
    if fault.type == "AttributeError" and (found := _NO_ATTRIBUTE.match(fault.text)):
        module, owner, name = found.groups()
        theirs = any(owner.rpartition(".")[2] in re.split("[/.]", file) for file in files)
        ours = owner in ("Refereed", "OnDisk") or bool(module and not theirs)
        return ours or (name not in methods and bool(get_close_matches(name, methods, 1, 0.85)))
    return fault.type in _NEVER_THEIRS


@cache
def _lines_that_handle_theirs(source: str) -> set[int]:
    """Follow `program.target` through the driver's variables and functions, in any order."""
    tree = ast.parse(source)
    functions = {node.name: node for node in ast.walk(tree) if isinstance(node, ast.FunctionDef)}
    theirs: set[str] = set()
    while True:
        flows = _flows(tree, functions)
        reached = {name for value, names in flows if _mentions(value, theirs) for name in names}
        if reached <= theirs:
            break
        theirs |= reached
    lines: set[int] = set()
    for node in ast.walk(tree):
        if isinstance(node, ast.stmt) and not isinstance(node, ast.FunctionDef | ast.ClassDef):
            # All under an `if` on a value of theirs counts, since it may raise to refuse it.
            heads = [part for part in ast.iter_child_nodes(node) if not hasattr(part, "body")]
            if any(_mentions(part, theirs) for part in heads if not isinstance(part, ast.stmt)):
                lines.update(range(node.lineno, (node.end_lineno or 0) + 1))
    # An answer that is not plain data is reported on the first line of its function.
    return lines | {node.lineno for name, node in functions.items() if name in theirs}


def _flows(
    tree: ast.AST, functions: dict[str, ast.FunctionDef]
) -> Iterator[tuple[ast.AST, set[str]]]:
    """Yield each expression with the names that its value can get into."""
    for node in ast.walk(tree):
        if isinstance(node, ast.Assign):
            yield node.value, _names(*node.targets)
        elif isinstance(node, ast.AugAssign | ast.AnnAssign | ast.NamedExpr) and node.value:
            yield node.value, _names(node.target)
        elif isinstance(node, ast.For | ast.comprehension):
            yield node.iter, _names(node.target)
        elif isinstance(node, ast.withitem) and node.optional_vars:
            yield node.context_expr, _names(node.optional_vars)
        elif isinstance(node, ast.FunctionDef):
            results = (part for part in ast.walk(node) if isinstance(part, ast.Return | ast.Yield))
            yield from ((result, {node.name}) for result in results)
        elif isinstance(node, ast.Call):
            called = functions.get(getattr(node.func, "id", ""))
            takers = {taken.arg for taken in called.args.args} if called else set()
            if isinstance(node.func, ast.Attribute):  # as in `solvers.append(...)`
                takers = _names(node.func.value)
            yield from ((argument, takers) for argument in (*node.args, *node.keywords))


def _names(*nodes: ast.AST) -> set[str]:
    parts = (part for node in nodes for part in ast.walk(node))
    return {part.id for part in parts if isinstance(part, ast.Name)} - {"program"}


def _mentions(node: ast.AST, theirs: set[str]) -> bool:
    members = {part.attr for part in ast.walk(node) if isinstance(part, ast.Attribute)}
    return bool(members & _FROM_THE_STUDENT or _names(node) & theirs)
