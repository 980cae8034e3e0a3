"""Puts each change of an expression or a statement in its place in a file."""

import ast
import re
import textwrap
from collections.abc import Collection, Iterator
from functools import cached_property
from itertools import pairwise
from typing import Any

from grader.languages.python.edits.expressions import changes_within_f_string, expression_changes
from grader.languages.python.edits.guards import base_cases, guards
from grader.languages.python.edits.scope import Scope
from grader.languages.python.edits.statements import (
    SIMPLE,
    heading_changes,
    missing_statements,
    notes_of,
    statement_changes,
)
from grader.languages.python.edits.vocabulary import Vocabulary, stored_names
from grader.model.editing import (
    CERTAIN,
    COMMON,
    LAST_RESORT,
    RARE,
    Edit,
    Sighting,
    indent_of,
    spelt_like,
)

_BLOCKS = ("body", "orelse", "finalbody")
_DEFINITIONS = (ast.FunctionDef, ast.ClassDef)
_NEVER_MOVED = (*_DEFINITIONS, ast.Import, ast.ImportFrom)


class FileEdits:
    """Makes the edits of one file that could matter to a run of these lines."""

    def __init__(
        self,
        file: str,
        source: str,
        tree: ast.Module,
        words: Vocabulary,
        ran: Collection[int],
        types: Collection[Sighting],
    ) -> None:
        self.file, self.tree, self.words, self.ran = file, tree, words, ran
        self.lines = source.split("\n")
        self.module_names, self.sightings = _defined_at_top(tree), types

    def edits(self) -> Iterator[Edit]:
        """Yield them in the order of the file."""
        defined = self.words.globals | self.module_names
        variables = [
            n for node in self.tree.body if isinstance(node, ast.Assign) for n in stored_names(node)
        ]
        yield from self._imports()
        yield from self._misspelt_throughout(defined)
        variables = list(dict.fromkeys([*variables, *self._script_variables]))[:12]
        scope = Scope(self.text, variables, [], defined, self.words, self._types(1, 1))
        yield from self._block(self.tree.body, scope)
        if self._script_variables:
            yield from self._insertions(self.tree, scope)

    @cached_property
    def _script_variables(self) -> list[str]:
        """Return those that are set within top-level loops and branches, where that is the work."""
        compound = (
            node for node in self.tree.body if isinstance(node, ast.For | ast.While | ast.If)
        )
        return [
            name
            for node in compound
            if any(self._has_run(block[0]) for block in blocks_of(node))
            for name in stored_names(node)
        ]

    def _types(self, first: int, last: int) -> dict[str, set[str]]:
        """Return the types of the fields, and of variables in code that starts on these lines."""
        types: dict[str, set[str]] = {}
        for _, line, name, type in self.sightings:
            if first <= line <= last or "." in name:
                types.setdefault(name, set()).add(type)
        return types

    def text(self, node: Any) -> str:
        """Return a node as it is written."""
        lines = [line.encode() for line in self.lines[node.lineno - 1 : node.end_lineno]]
        lines[-1] = lines[-1][: node.end_col_offset]
        return b"\n".join(lines)[node.col_offset :].decode(errors="replace")

    def _block(self, body: list[ast.stmt], scope: Scope) -> Iterator[Edit]:
        for node in body:
            if isinstance(node, _DEFINITIONS):
                yield from self._definition(node, scope)
                continue
            if self._has_run(node):
                yield from self._statement(node, scope)
            for inner in blocks_of(node):
                yield from self._block(inner, scope)
        if not any(isinstance(node, ast.ClassDef) for node in body):
            yield from self._moves([node for node in body if not isinstance(node, _NEVER_MOVED)])

    def _definition(self, node: ast.FunctionDef | ast.ClassDef, outer: Scope) -> Iterator[Edit]:
        yield from self._headings(node, outer)
        if isinstance(node, ast.ClassDef):
            own = (part for part in ast.walk(node) if isinstance(part, ast.Attribute))
            fields = dict.fromkeys(p.attr for p in own if getattr(p.value, "id", "") == "self")
            fields = {name: None for name in fields if name not in self.words.methods}
            yield from self._block(node.body, outer._replace(fields=list(fields)[:6]))
        elif any(map(self._has_run, node.body)):
            variables = stored_names(node)
            inner = {part.name for part in ast.walk(node) if isinstance(part, _DEFINITIONS)}
            named = {"self", *(part.id for part in ast.walk(node) if isinstance(part, ast.Name))}
            scope = outer._replace(
                variables=variables[:12],
                unused_parameters=[one.arg for one in node.args.args if one.arg not in named],
                defined=outer.defined | {*variables, *inner},
                types=self._types(_first_line(node), node.end_lineno or node.lineno),
            )
            for default in node.args.defaults:
                yield from self._expressions(default, node, scope)
            yield from self._block(node.body, scope)
            yield from self._insertions(node, scope)
            first = next((part for part in node.body if not is_docstring(part)), node)
            for rarity, test, value in (
                base_cases(node, scope) if first.lineno > node.lineno else ()
            ):
                line, indent = self.lines[first.lineno - 1], self._indent(first)
                after = f"{indent}if {test}:\n{indent}    return {value}\n{line}"
                yield Edit(self.file, first.lineno, line, after, rarity)

    def _statement(self, node: ast.stmt, scope: Scope) -> Iterator[Edit]:
        if isinstance(node, ast.Import | ast.ImportFrom) or is_docstring(node):
            return
        yield from self._headings(node, scope)
        if (node.col_offset or self._script_variables) and not isinstance(node, ast.Pass):
            yield self._replace(
                node, RARE if isinstance(node, ast.For | ast.While) else COMMON, "pass"
            )
        if isinstance(node, ast.If | ast.For | ast.While) and not self._is_elif(node):
            yield from self._unwrapped(node)
        for name, part in ast.iter_fields(node):
            for value in part if isinstance(part, list) else [part]:
                if isinstance(value, ast.expr) and name != "annotation":
                    yield from self._expressions(value, node, scope)
        if isinstance(node, ast.If) and (first := node.body[0]).lineno > node.lineno:
            line = self.lines[first.lineno - 1]
            for rarity, new in notes_of(node.test, scope):
                yield Edit(self.file, first.lineno, line, f"{indent_of(line)}{new}\n{line}", rarity)
        if not blocks_of(node):
            yield from (self._replace(node, *change) for change in statement_changes(node, scope))
            before = self._span(node.lineno, node.end_lineno)
            for rarity, test in guards(node, scope):
                after = f"{self._indent(node)}if {test}:\n{textwrap.indent(before, '    ')}"
                yield Edit(self.file, node.lineno, before, after, rarity)

    def _is_elif(self, node: ast.stmt) -> bool:
        return self.lines[node.lineno - 1].lstrip().startswith("elif")

    def _unwrapped(self, node: ast.If | ast.For | ast.While) -> Iterator[Edit]:
        """A statement of a block belongs before it, or an `else` does not belong at all."""
        settings = (one for one in node.body[1:] if isinstance(one, ast.Assign))
        for inner in (node.body[0], *settings) if node.body[1:] else ():
            if inner.lineno == node.lineno:
                break
            above = self._span(node.lineno, inner.lineno - 1)
            moved = self._indented(inner, node.col_offset, RARE)
            yield Edit(
                self.file, node.lineno, f"{above}\n{moved.before}", f"{moved.after}\n{above}", RARE
            )
        if at := self._line_of_else(node):
            before = self._span(at, node.end_lineno)
            rest = textwrap.dedent(self._span(node.orelse[0].lineno, node.end_lineno))
            yield Edit(self.file, at, before, textwrap.indent(rest, self._indent(node)), RARE)

    def _line_of_else(self, node: ast.If | ast.For | ast.While) -> int | None:
        between = range(node.body[-1].end_lineno or 0, node.orelse[0].lineno) if node.orelse else ()
        return next((at for at in between if re.match(r"\s*else\s*:", self.lines[at - 1])), None)

    def _headings(self, node: ast.stmt, scope: Scope) -> Iterator[Edit]:
        line = self.lines[node.lineno - 1]
        for rarity, new in heading_changes(node, line, scope):
            yield Edit(self.file, node.lineno, line, new, rarity)

    def _expressions(self, top: ast.expr, statement: ast.AST, scope: Scope) -> Iterator[Edit]:
        waiting: list[tuple[ast.AST, ast.AST]] = [(top, statement)]
        for node, parent in waiting:
            if isinstance(node, ast.JoinedStr):
                changes = changes_within_f_string(self.text(node), scope)
                yield from (self._replace(node, *change) for change in changes)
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
        for node in filter(self._has_run, body):
            last = node
            while blocks := blocks_of(last):
                last = blocks[-1][-1]
                if len(blocks[-1]) > 1 or last is not blocks_of(node)[-1][-1]:
                    yield self._indented(last, node.col_offset, COMMON)
            if isinstance(node, ast.For | ast.While) and isinstance(node.body[-1], ast.If):
                # An `else` that ends the loop on its first round, where it should follow the loop.
                orelse = node.body[-1].orelse
                if len(orelse) == 1 and (at := self._line_of_else(node.body[-1])):
                    before = self._span(at, orelse[0].end_lineno)
                    after = self._indented(orelse[0], node.col_offset, COMMON).after
                    yield Edit(self.file, at, before, after, COMMON)
        for first, second in pairwise(body):
            if not self._has_run(first):
                break
            last = first
            while blocks := blocks_of(last):
                last = blocks[-1][-1]
                yield self._indented(second, last.col_offset, COMMON)
            if first.end_lineno != second.lineno and not is_docstring(first):
                upper = self._span(first.lineno, second.lineno - 1)
                lower = self._span(second.lineno, second.end_lineno)
                yield Edit(self.file, first.lineno, f"{upper}\n{lower}", f"{lower}\n{upper}", RARE)
                if isinstance(second, ast.For | ast.While | ast.If) and not blocks_of(first):
                    yield self._moved_into(first, second)

    def _moved_into(self, node: ast.stmt, following: ast.For | ast.While | ast.If) -> Edit:
        """Return the edit by which a statement is the first of the block that follows it."""
        first = following.body[0]
        moved = self._indented(node, first.col_offset, RARE)
        heading = self._span((node.end_lineno or 0) + 1, max(following.lineno, first.lineno - 1))
        before = f"{moved.before}\n{heading}"
        return Edit(self.file, node.lineno, before, f"{heading}\n{moved.after}", RARE)

    def _insertions(self, function: ast.FunctionDef | ast.Module, scope: Scope) -> Iterator[Edit]:
        is_script = isinstance(function, ast.Module)
        models: list[ast.stmt] = [node for node in ast.walk(function) if isinstance(node, SIMPLE)]
        for owner in self.tree.body:
            if isinstance(owner, ast.ClassDef) and function in owner.body:
                models += _models_beside(function, owner)
        for block in (block for node in ast.walk(function) for block in blocks_of(node)):
            if not any(map(self._has_run, block)) or (is_script and not block[0].col_offset):
                continue
            # Where a statement stands seldom matters, so only the ends of each block are tried.
            closing = isinstance(block[-1], ast.Return | ast.Break | ast.Continue | ast.Raise)
            places = [(block[-1], closing)]
            places += [(node, True) for node in block[:-1] if isinstance(node, ast.While | ast.For)]
            for node, above in places:
                returns = not (above or is_script) and (
                    block is function.body or not blocks_of(node)
                )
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

    def _misspelt_throughout(self, defined: set[str]) -> Iterator[Edit]:
        """One name that is wrong in several places is one slip."""
        known, places = defined | set(stored_names(self.tree)), dict[tuple[str, str], list[int]]()
        for node in ast.walk(self.tree):
            if isinstance(node, ast.Name) and node.id not in known:
                places.setdefault(("", node.id), []).append(node.lineno)
            elif isinstance(node, ast.Attribute) and node.attr not in self.words.members:
                places.setdefault((".", node.attr), []).append(node.end_lineno or node.lineno)
        for (dot, name), lines in places.items():
            if len(lines) > 1 and not set(lines).isdisjoint(self.ran):
                before = self._span(min(lines), max(lines))
                for near in spelt_like(name, self.words.members if dot else known):
                    after = re.sub(rf"(?<{'=' if dot else '!'}\.)\b{name}\b", near, before)
                    yield Edit(self.file, min(lines), before, after, CERTAIN)

    def _imports(self) -> Iterator[Edit]:
        """A name that is used but not imported."""
        stored = set(stored_names(self.tree)) | self.module_names | self.words.globals
        used = dict.fromkeys(node.id for node in ast.walk(self.tree) if isinstance(node, ast.Name))
        first = next((node for node in self.tree.body if not is_docstring(node)), None)
        for name in used:
            if first and name not in stored and (statement := self.words.import_of(name)):
                number = _first_line(first)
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


def blocks_of(node: ast.AST) -> list[list[ast.stmt]]:
    owners = [node, *getattr(node, "handlers", ()), *getattr(node, "cases", ())]
    blocks = (getattr(owner, name, None) for owner in owners for name in _BLOCKS)
    return [block for block in blocks if isinstance(block, list) and block]


def _models_beside(method: ast.AST, owner: ast.ClassDef) -> list[ast.stmt]:
    """Return the class's other statements that the method could lack."""
    if getattr(method, "name", "") == "__init__":
        return [node for node in owner.body if isinstance(node, ast.Assign)]
    others = (node for one in owner.body if one is not method for node in ast.walk(one))
    return [node for node in others if isinstance(node, ast.AugAssign)]


def _first_line(node: ast.stmt) -> int:
    return min(part.lineno for part in (node, *getattr(node, "decorator_list", ())))


def is_docstring(node: ast.stmt) -> bool:
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)


def _defined_at_top(tree: ast.Module) -> set[str]:
    names = set()
    for node in tree.body:
        names.update([node.name] if isinstance(node, _DEFINITIONS) else stored_names(node))
    aliases = (node for node in ast.walk(tree) if isinstance(node, ast.alias))
    return names | {(alias.asname or alias.name).partition(".")[0] for alias in aliases}
