"""Every small edit of a Python file. They come from general rules, never from a solution."""

import ast
import textwrap
from collections.abc import Collection, Iterator
from itertools import pairwise
from typing import Any

from grader.explain.edit import CERTAIN, COMMON, LAST_RESORT, RARE, Edit, indent_of
from grader.explain.expression_edits import Scope, expression_changes
from grader.explain.statement_edits import (
    SIMPLE,
    heading_changes,
    missing_statements,
    statement_changes,
)
from grader.explain.vocabulary import Vocabulary, stored_names

_BLOCKS = ("body", "orelse", "finalbody")
_DEFINITIONS = (ast.FunctionDef, ast.ClassDef)


class Editor:
    """Makes the edits of one file that could matter to a run of these lines."""

    def __init__(
        self, file: str, source: str, tree: ast.Module, words: Vocabulary, ran: Collection[int]
    ) -> None:
        self.file, self.tree, self.words, self.ran = file, tree, words, ran
        self.lines = source.split("\n")
        self.module_names = _defined_at_top(tree)

    def edits(self) -> Iterator[Edit]:
        """Yield them in the order of the file."""
        defined = self.words.globals | self.module_names
        variables = [
            n for node in self.tree.body if isinstance(node, ast.Assign) for n in stored_names(node)
        ]
        yield from self._imports()
        yield from self._block(
            self.tree.body, Scope(self.text, variables, [], defined, self.words), None
        )

    def text(self, node: Any) -> str:
        """Return a node as it is written."""
        lines = [line.encode() for line in self.lines[node.lineno - 1 : node.end_lineno]]
        lines[-1] = lines[-1][: node.end_col_offset]
        return b"\n".join(lines)[node.col_offset :].decode(errors="replace")

    def _block(
        self, body: list[ast.stmt], scope: Scope, function: ast.FunctionDef | None
    ) -> Iterator[Edit]:
        for node in body:
            if isinstance(node, _DEFINITIONS):
                yield from self._definition(node, scope)
                continue
            if self._has_run(node):
                yield from self._statement(node, scope, inside_function=bool(function))
            for inner in _blocks(node):
                yield from self._block(inner, scope, function)
        if function:
            yield from self._moves(body)

    def _definition(self, node: ast.FunctionDef | ast.ClassDef, outer: Scope) -> Iterator[Edit]:
        yield from self._headings(node, outer)
        if isinstance(node, ast.ClassDef):
            own = (part for part in ast.walk(node) if isinstance(part, ast.Attribute))
            fields = dict.fromkeys(p.attr for p in own if getattr(p.value, "id", "") == "self")
            fields = {name: None for name in fields if name not in self.words.methods}
            yield from self._block(node.body, outer._replace(fields=list(fields)[:6]), None)
        elif any(map(self._has_run, node.body)) and not _is_stub(node):
            variables = stored_names(node)
            inner = {part.name for part in ast.walk(node) if isinstance(part, _DEFINITIONS)}
            scope = outer._replace(
                variables=variables[:12], defined=outer.defined | {*variables, *inner}
            )
            for default in node.args.defaults:
                yield from self._expressions(default, node, scope)
            yield from self._block(node.body, scope, node)
            yield from self._insertions(node, scope)

    def _statement(self, node: ast.stmt, scope: Scope, inside_function: bool) -> Iterator[Edit]:
        if isinstance(node, ast.Import | ast.ImportFrom) or _is_docstring(node):
            return
        yield from self._headings(node, scope)
        if inside_function and not isinstance(node, ast.Pass):
            yield self._replace(node, COMMON, "pass")
        for name, part in ast.iter_fields(node):
            for value in part if isinstance(part, list) else [part]:
                if isinstance(value, ast.expr) and name != "annotation":
                    yield from self._expressions(value, node, scope)
        if not _blocks(node):
            yield from (self._replace(node, *change) for change in statement_changes(node, scope))

    def _headings(self, node: ast.stmt, scope: Scope) -> Iterator[Edit]:
        line = self.lines[node.lineno - 1]
        for rarity, new in heading_changes(node, line, scope):
            yield Edit(self.file, node.lineno, line, new, rarity)

    def _expressions(self, top: ast.expr, statement: ast.AST, scope: Scope) -> Iterator[Edit]:
        waiting: list[tuple[ast.AST, ast.AST]] = [(top, statement)]
        for node, parent in waiting:
            if isinstance(node, ast.JoinedStr):  # before 3.12 its parts have no true positions
                continue
            waiting += [(child, node) for child in ast.iter_child_nodes(node)]
            if isinstance(node, ast.expr):
                tight = isinstance(parent, ast.BinOp | ast.UnaryOp | ast.Attribute)
                for rarity, new in expression_changes(node, parent, scope):
                    bracket = (
                        tight
                        and " " in new
                        and not isinstance(node, ast.BinOp | ast.BoolOp | ast.Compare)
                    )
                    yield self._replace(node, rarity, f"({new})" if bracket else new)

    def _moves(self, body: list[ast.stmt]) -> Iterator[Edit]:
        """A statement at the wrong depth, or two in the wrong order."""
        for node in body:
            last = node
            while blocks := _blocks(last):
                last = blocks[-1][-1]
                if len(blocks[-1]) > 1 or last is not _blocks(node)[-1][-1]:
                    yield self._indented(last, node.col_offset, COMMON)
            if isinstance(node, ast.For | ast.While) and isinstance(node.body[-1], ast.If):
                # An `else` that ends the loop on its first round, where it should follow the loop.
                orelse = node.body[-1].orelse
                if len(orelse) == 1 and self.lines[orelse[0].lineno - 2].strip() == "else:":
                    before = self._span(orelse[0].lineno - 1, orelse[0].end_lineno)
                    after = self._indented(orelse[0], node.col_offset, COMMON).after
                    yield Edit(self.file, orelse[0].lineno - 1, before, after, COMMON)
        for first, second in pairwise(body):
            last = first
            while blocks := _blocks(last):
                last = blocks[-1][-1]
                yield self._indented(second, last.col_offset, COMMON)
            if first.end_lineno != second.lineno and not _is_docstring(first):
                upper = self._span(first.lineno, second.lineno - 1)
                lower = self._span(second.lineno, second.end_lineno)
                yield Edit(self.file, first.lineno, f"{upper}\n{lower}", f"{lower}\n{upper}", RARE)

    def _insertions(self, function: ast.FunctionDef, scope: Scope) -> Iterator[Edit]:
        models: list[ast.stmt] = [node for node in ast.walk(function) if isinstance(node, SIMPLE)]
        for owner in self.tree.body:
            if (
                isinstance(owner, ast.ClassDef)
                and function in owner.body
                and function.name == "__init__"
            ):
                models += [node for node in owner.body if isinstance(node, ast.Assign)]
        for block in (block for node in ast.walk(function) for block in _blocks(node)):
            if not any(map(self._has_run, block)):
                continue
            # Where a statement stands seldom matters, so only the ends of each block are tried.
            closing = isinstance(block[-1], ast.Return | ast.Break | ast.Continue | ast.Raise)
            places = [(block[-1], closing)]
            places += [(node, True) for node in block[:-1] if isinstance(node, ast.While | ast.For)]
            for node, above in places:
                returns = not above and (block is function.body or not _blocks(node))
                number = node.lineno if above else node.end_lineno or node.lineno
                line, indent = self.lines[number - 1], self._indent(node)
                known = {
                    n
                    for part in ast.walk(function)
                    if getattr(part, "lineno", 0) <= number and isinstance(part, ast.Name | ast.arg)
                    for n in stored_names(part)
                }
                here = scope._replace(variables=[name for name in scope.variables if name in known])
                for rarity, new in missing_statements(models, here, returns):
                    after = f"{indent}{new}\n{line}" if above else f"{line}\n{indent}{new}"
                    yield Edit(self.file, number, line, after, rarity)
                if isinstance(node, ast.If) and not node.orelse and not above:
                    for rarity, new in missing_statements([], here, returns=False):
                        after = f"{line}\n{indent}else:\n{indent}    {new}"
                        yield Edit(self.file, number, line, after, min(rarity + 1, LAST_RESORT))

    def _imports(self) -> Iterator[Edit]:
        """A name that is used but not imported."""
        stored = set(stored_names(self.tree)) | self.module_names | self.words.globals
        used = dict.fromkeys(node.id for node in ast.walk(self.tree) if isinstance(node, ast.Name))
        first = next((node for node in self.tree.body if not _is_docstring(node)), None)
        for name in used:
            if first and name not in stored and (statement := self.words.import_of(name)):
                number = min(part.lineno for part in (first, *getattr(first, "decorator_list", ())))
                line = self.lines[number - 1]
                yield Edit(self.file, number, line, f"{statement}\n{line}", CERTAIN)

    def _replace(self, node: Any, rarity: int, new: str) -> Edit:
        head = self.lines[node.lineno - 1].encode()[: node.col_offset].decode(errors="replace")
        tail = (
            self.lines[node.end_lineno - 1].encode()[node.end_col_offset :].decode(errors="replace")
        )
        return Edit(
            self.file,
            node.lineno,
            self._span(node.lineno, node.end_lineno),
            head + new + tail,
            rarity,
        )

    def _indented(self, node: ast.stmt, width: int, rarity: int) -> Edit:
        before = self._span(node.lineno, node.end_lineno)
        after = textwrap.indent(textwrap.dedent(before), (self._indent(node)[:1] or " ") * width)
        return Edit(self.file, node.lineno, before, after, rarity)

    def _indent(self, node: ast.stmt) -> str:
        return indent_of(self.lines[node.lineno - 1])

    def _span(self, first: int, last: int | None) -> str:
        return "\n".join(self.lines[first - 1 : last])

    def _has_run(self, node: ast.stmt) -> bool:
        return any(line in self.ran for line in range(node.lineno, (node.end_lineno or 0) + 1))


def _blocks(node: ast.AST) -> list[list[ast.stmt]]:
    owners = [node, *getattr(node, "handlers", ()), *getattr(node, "cases", ())]
    blocks = (getattr(owner, name, None) for owner in owners for name in _BLOCKS)
    return [block for block in blocks if isinstance(block, list) and block]


def _is_docstring(node: ast.stmt) -> bool:
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)


def _is_stub(function: ast.FunctionDef) -> bool:
    """To write a function is no slip, however short it may be."""
    return all(
        isinstance(node, ast.Pass | ast.Raise)
        or _is_docstring(node)
        or (isinstance(node, ast.Return) and isinstance(node.value, ast.Constant | None))
        for node in function.body
    )


def _defined_at_top(tree: ast.Module) -> set[str]:
    names = set()
    for node in tree.body:
        names.update([node.name] if isinstance(node, _DEFINITIONS) else stored_names(node))
    aliases = (node for node in ast.walk(tree) if isinstance(node, ast.alias))
    return names | {(alias.asname or alias.name).partition(".")[0] for alias in aliases}
