"""The classes, functions and imports in a student's files, from their syntax alone."""

import ast
import re
import symtable
import sys
import warnings
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

from grader.languages.matching import Definition
from grader.model.faults import Fault
from grader.model.submission import Place

_DEFINITION = re.compile(r"^(class|def)[ \t]+(\w+)(?:[ \t]*\(([\w., ]*)\))?", re.MULTILINE)
_MOST_GUESSED = 200


def parse(source: str) -> ast.Module | None:
    """Return the syntax tree, or None if there is none. The child reports the error."""
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            if sys.version_info < (3, 11):
                # There, building a very deep tree crashes the interpreter; this refuses it first.
                symtable.symtable(source, "", "exec")
            return ast.parse(source)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None


def syntax_fault(file: str, source: str) -> Fault:
    """Return what is wrong with a file that has no syntax tree."""
    line, type, text = 1, "SyntaxError", "it is too deeply nested"
    with warnings.catch_warnings(), suppress(ValueError, RecursionError, MemoryError):
        warnings.simplefilter("ignore")
        try:
            symtable.symtable(source, "", "exec")
        except SyntaxError as error:
            line, type, text = error.lineno or 1, error.__class__.__name__, error.msg
    return Fault("syntax", type, text, [(file, line, "")], fatal=False)


def statements(body: list[ast.stmt], into_definitions: bool) -> Iterator[ast.stmt]:
    """Yield statements, including those under `if`, `try` and the like."""
    waiting = body[::-1]
    while waiting:
        node = waiting.pop()
        yield node
        if into_definitions or not isinstance(node, ast.ClassDef | ast.FunctionDef):
            for part in ("finalbody", "orelse", "handlers", "cases", "body"):
                waiting += getattr(node, part, [])[::-1]


def definitions(file: str, source: str, tree: ast.Module | None) -> list[Definition]:
    """Return what a file defines at its top level. Of two with one name, the last counts."""
    if tree is None:
        return list(_guessed(file, source))
    found: dict[str, Definition] = {}
    imported_as: dict[str, str] = {}
    lines = source.split("\n")
    for node in statements(tree.body, into_definitions=False):
        if isinstance(node, ast.ImportFrom):
            imported_as |= {alias.asname: alias.name for alias in node.names if alias.asname}
        elif isinstance(node, ast.ClassDef | ast.FunctionDef):
            new = Definition(Place(file, node.name, node.lineno), isinstance(node, ast.FunctionDef))
            new.code = "\n".join(lines[node.lineno - 1 : node.end_lineno])
            if isinstance(node, ast.ClassDef):
                new.bases = [imported_as.get(name, name) for name in map(_last_name, node.bases)]
                new.methods = _methods(node)
            else:
                new.written = not is_stub(node)
            found[node.name] = new
        elif isinstance(node, ast.Assign) and isinstance(node.value, ast.Name):
            original = imported_as.get(node.value.id, node.value.id)  # `ImprovedSolver = Tremaux`
            for name in [target.id for target in node.targets if isinstance(target, ast.Name)]:
                function = original in found and found[original].function
                found[name] = Definition(Place(file, name, node.lineno), function, [original])
    return list(found.values())


def imports(tree: ast.Module) -> Iterator[tuple[str, ast.Import | ast.ImportFrom]]:
    """Yield the name of each module imported anywhere in a file, with the statement."""
    for node in statements(tree.body, into_definitions=True):
        if isinstance(node, ast.Import):
            yield from ((alias.name, node) for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
            yield node.module, node


def _guessed(file: str, source: str) -> Iterator[Definition]:
    """A file with a syntax error still shows whose error it is."""
    for match in islice(_DEFINITION.finditer(source), _MOST_GUESSED):
        place = Place(file, match[2], source.count("\n", 0, match.start()) + 1)
        bases = [base.strip().rpartition(".")[2] for base in (match[3] or "").split(",")]
        code = re.split(r"\n(?:class|def) ", source[match.start() :], maxsplit=1)[0]
        methods = dict.fromkeys(re.findall(r"[ \t]def[ \t]+(\w+)", code), True)
        yield Definition(place, match[1] == "def", bases, methods, parses=False, code=code)


def _last_name(node: ast.expr) -> str:
    return str(getattr(node, "attr", None) or getattr(node, "id", ""))


def _methods(node: ast.ClassDef) -> dict[str, bool]:
    methods = {}
    for inner in statements(node.body, into_definitions=False):
        if isinstance(inner, ast.FunctionDef | ast.AsyncFunctionDef):
            methods[inner.name] = not is_stub(inner)
        elif isinstance(inner, ast.Assign):
            methods |= dict.fromkeys(map(_last_name, inner.targets), True)
    return methods


def is_stub(function: ast.FunctionDef | ast.AsyncFunctionDef) -> bool:
    """Return whether it is empty, only raises, or only returns None."""
    return is_placeholder(function) and not any(
        isinstance(node, ast.Return) and getattr(node.value, "value", None) is not None
        for node in function.body
    )


def is_placeholder(function: ast.FunctionDef | ast.AsyncFunctionDef) -> bool:
    """Return whether it is a stub or only returns a constant, which some right answers do."""
    return all(
        isinstance(node, ast.Pass | ast.Raise)
        or (isinstance(node, ast.Expr | ast.Return) and isinstance(node.value, ast.Constant | None))
        for node in function.body
    )
