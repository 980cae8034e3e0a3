"""Reads Python for the search: its functions and statements, and the edits of those that ran."""

import ast
import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import suppress
from functools import cached_property, lru_cache

from grader.languages.python.definitions import parse
from grader.languages.python.edits.in_file import FileEdits, blocks_of, is_docstring
from grader.languages.python.edits.syntax import syntax_edits
from grader.languages.python.edits.vocabulary import Vocabulary
from grader.model.assignment import Assignment
from grader.model.code import Line
from grader.model.editing import Edit, Editor, Function, Sighting, Statement, indent_of

_FUNCTIONS = ast.FunctionDef, ast.AsyncFunctionDef
_DECIDING = ast.If, ast.While, ast.For, ast.AsyncFor, ast.Match
_OPERATIONS = ast.BinOp, ast.BoolOp, ast.UnaryOp, ast.Compare, ast.IfExp, ast.Subscript
_COPYING = {"list", "tuple", "set", "dict", "str", "int", "float", "bool", "copy", "print"}
_EQUALITY = {"__eq__": "[True]", "__ne__": "[]"}  # which no test refuses as equal to anything
_parsed = lru_cache(maxsize=64)(parse)


class PythonEditor(Editor):
    cost_of_a_try, cost_of_a_node, cost_of_an_idle_node = 400, 4, 2

    def __init__(
        self, files: Mapping[str, str], asked: Collection[str], assignment: Assignment
    ) -> None:
        super().__init__(files, asked)
        self._assignment = assignment

    def functions_in(self, file: str) -> Iterable[Function]:
        return _functions(file, self.files[file])

    def edits(self, ran: Collection[Line], types: Collection[Sighting]) -> Iterator[Edit]:
        given = {path: t for path, text in self._assignment.given.items() if (t := _parsed(text))}
        words = Vocabulary(self._trees, given, self._assignment)
        for file, tree in self._trees.items():
            if lines := {line for own, line in ran if own == file}:
                seen = [sighting for sighting in types if sighting[0] == file or "." in sighting[2]]
                with suppress(RecursionError):
                    yield from FileEdits(file, self.files[file], tree, words, lines, seen).edits()

    def mendings(self, file: str, line: int, error: str) -> Iterable[Edit]:
        return syntax_edits(file, self.files[file], line)

    def without_unused(self) -> dict[str, str]:
        lines, used = {file: text.split("\n") for file, text in self.files.items()}, set(self.used)
        for one in (one for one in self.functions if one not in used):
            own = lines[one.file]
            blank = [f"{indent_of(own[one.first - 1])}pass", *[""] * (one.last - one.first)]
            own[one.first - 1 : one.last] = blank
        return {file: "\n".join(own) for file, own in lines.items()}

    @cached_property
    def _trees(self) -> dict[str, ast.Module]:
        """Of the code that is used."""
        return {
            file: tree for file, text in self.without_unused().items() if (tree := _parsed(text))
        }


@lru_cache(maxsize=64)
def _functions(file: str, source: str) -> list[Function]:
    lines = source.split("\n")
    found = [top := Function(file, "", "", 1, len(lines))]
    if tree := _parsed(source):
        with suppress(RecursionError):
            _read(tree.body, top, _variables(tree), found, lines)
            return found
    codes = ("".join(line.partition("#")[0].split()) for line in lines)
    top.statements = [Statement(at, at, code, 1) for at, code in enumerate(codes, 1) if code]
    return [top]


def _read(
    body: list[ast.stmt], into: Function, inputs: set[str], found: list[Function], lines: list[str]
) -> None:
    """Add these statements to a function, and what they define to those that are found."""
    for node in body:
        if isinstance(node, ast.ClassDef):
            found.append(inner := Function(into.file, node.name, "", node.lineno, _last(node)))
            _read(node.body, inner, set(), found, lines)
        elif isinstance(node, _FUNCTIONS) and not into.name:
            found.append(inner := _function(node, into, lines))
            _read(node.body, inner, _variables(node), found, lines)
            heading = frozenset(_names([*node.args.defaults, *node.decorator_list]))
            if heading:
                into.statements.append(
                    Statement(node.lineno, node.lineno, "", 0, uses=heading, computes=False)
                )
        elif not is_docstring(node):
            into.statements.append(_statement(node, into.name, inputs))
            for block in blocks_of(node):
                _read(block, into, inputs, found, lines)


def _function(
    node: ast.FunctionDef | ast.AsyncFunctionDef, outer: Function, lines: list[str]
) -> Function:
    parameters = [part.arg for part in ast.walk(node.args) if isinstance(part, ast.arg)]
    function = Function(outer.file, outer.owner, node.name, node.lineno, _last(node))
    function.takes = len(set(parameters) - {"self", "cls"})
    function.is_implicit = bool(node.decorator_list or re.match("_+init_*$|__", node.name))
    if node.name in _EQUALITY and (first := node.body[0].lineno) > node.lineno:
        line = lines[first - 1]
        after = f"{indent_of(line)}return {_EQUALITY[node.name]}\n{line}"
        function.always_true = Edit(outer.file, first, line, after)
    return function


def _variables(function: ast.AST) -> set[str]:
    """Return its parameters, and the names that it sets."""
    parts = list(ast.walk(function))
    stored = {p.id for p in parts if isinstance(p, ast.Name) and isinstance(p.ctx, ast.Store)}
    return stored | {part.arg for part in parts if isinstance(part, ast.arg)}


def _statement(node: ast.stmt, function: str, variables: set[str]) -> Statement:
    heads = [
        part
        for name, value in ast.iter_fields(node)
        for part in (value if isinstance(value, list) else [value])
        if isinstance(part, ast.expr | ast.withitem | ast.alias) and name != "annotation"
    ]
    parts = [part for head in heads for part in ast.walk(head)]
    stores = [part for part in parts if isinstance(getattr(part, "ctx", None), ast.Store)]
    if isinstance(node, ast.Expr) and isinstance(node.value, ast.Call):
        stores.append(getattr(node.value.func, "value", node))  # as in `marks.append(...)`
    sets = set(map(_root, stores)) | ({function} if isinstance(node, ast.Return) else set())
    ends = (getattr(head, "end_lineno", node.lineno) for head in heads)
    computes = isinstance(node, ast.AugAssign) or any(_computes(p, variables) for p in parts)
    return Statement(
        node.lineno,
        max(ends, default=node.lineno) if blocks_of(node) else _last(node),
        type(node).__name__ + "".join(map(ast.dump, heads)),
        len(parts) + 1,
        frozenset(sets - {""}),
        frozenset(_names(heads)),
        isinstance(node, _DECIDING),
        computes and not isinstance(node, ast.Raise),
        _last(node),
    )


def _computes(node: ast.AST, variables: set[str]) -> bool:
    """Return whether this works on a value that may vary, other than by copying it."""
    if isinstance(node, ast.Call):
        name = getattr(node.func, "id", None) or getattr(node.func, "attr", "")
        makes_a_constant = name[:1].isupper() and variables.isdisjoint(_names(node.args))
        return not (name in _COPYING or makes_a_constant)
    if isinstance(node, ast.Attribute):
        return node.attr not in _COPYING and not variables.isdisjoint(_names([node.value]))
    operates = isinstance(node, _OPERATIONS) and not variables.isdisjoint(_names([node]))
    return operates or isinstance(node, ast.comprehension)


def _root(node: ast.AST) -> str:
    """Return the variable, or the field of `self`, that is changed when this is."""
    while isinstance(node, ast.Subscript | ast.Attribute):
        if isinstance(node, ast.Attribute) and getattr(node.value, "id", "") == "self":
            return node.attr
        node = node.value
    return str(getattr(node, "id", ""))


def _names(nodes: Iterable[ast.AST]) -> Iterator[str]:
    for part in (part for node in nodes for part in ast.walk(node)):
        if isinstance(part, ast.Name | ast.Attribute | ast.alias):
            yield getattr(part, "id", None) or getattr(part, "attr", None) or vars(part)["name"]
        elif isinstance(part, ast.Constant) and isinstance(part.value, str):
            yield part.value[:100]  # as for `getattr`


def _last(node: ast.stmt) -> int:
    return node.end_lineno or node.lineno
