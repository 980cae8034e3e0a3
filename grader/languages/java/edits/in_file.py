"""Puts each change of an expression or a statement in its place in a file."""

import re
import textwrap
from collections.abc import Collection, Iterator
from dataclasses import replace
from itertools import pairwise

from tree_sitter import Node

from grader.languages.java.edits.expressions import Scope, expression_changes
from grader.languages.java.edits.knowledge import Knowledge
from grader.languages.java.edits.statements import base_cases, missing_statements, statement_changes
from grader.languages.java.scope import declared_by, parameters_of, plain_type, variables_at
from grader.languages.java.syntax import (
    BLOCKS,
    LOOPS,
    METHODS,
    around,
    has_modifier,
    heading_of,
    is_statement,
    outline,
    parts_of,
    walk,
)
from grader.model.editing import CERTAIN, COMMON, RARE, Edit, indent_of, spelt_like

_LEAVING = "return_statement", "break_statement", "continue_statement", "throw_statement"
_NAMING = "name", "field", "type"  # the parts of a node that are no values


class FileEdits:
    def __init__(self, file: str, source: str, known: Knowledge) -> None:
        self.file, self.found, self.known = file, outline(source), known

    def edits(self, ran: Collection[int], wanted: Collection[str]) -> Iterator[Edit]:
        """Yield those that could matter to a run of these lines. `wanted` are names to define."""
        found = self.found
        for node in walk(found.root):
            is_field = node.type in ("field_declaration", "enum_constant")
            if node.type == "method_declaration":
                yield from self._heading(node, wanted, ran)
            if is_field or (is_statement(node) and found.line(node.start_byte) in ran):
                yield from self.of_statement(node)
            if node.type in BLOCKS and self._has_run(node, ran):
                yield from self._moves(node)
                yield from self._insertions(node)

    def scope_at(self, node: Node) -> Scope:
        """Return what can be named just before a node."""
        owner = self.known.owner_at(self.found, node)
        variables = variables_at(self.found, node)
        for name, inherited in self.known.fields_of(owner).items():
            variables.setdefault(name, inherited)
        return Scope(self.found, variables, owner, self.known)

    def of_statement(self, node: Node) -> Iterator[Edit]:
        """Yield the edits of a statement, or of its heading if it holds others."""
        outer = self.scope_at(node)
        for rarity, new in statement_changes(node, outer):
            stands_alone = node.parent and node.parent.type in BLOCKS
            if new or stands_alone:
                yield self.replacing(node.start_byte, node.end_byte, new, rarity)
        body = node.child_by_field_name("body") or node.child_by_field_name("consequence")
        if body and body.type == ";":
            yield self.replacing(body.start_byte, body.end_byte, "", CERTAIN)
        scope = self.scope_at(body) if body and node.type == "for_statement" else outer
        for part in heading_of(node):
            parent = part.parent
            if parent and all(parent.child_by_field_name(name) != part for name in _NAMING):
                is_tight = parent.type in (
                    "binary_expression",
                    "unary_expression",
                    "cast_expression",
                )
                is_tight |= parent.child_by_field_name("object") == part
                for rarity, new in expression_changes(part, scope):
                    brackets = is_tight and part.type != "binary_expression" and _is_loose(new)
                    new = f"({new})" if brackets else new
                    yield self.replacing(part.start_byte, part.end_byte, new, rarity)

    def replacing(self, start: int, end: int, new: str, rarity: int) -> Edit:
        """Return the edit that puts this text in place of those bytes."""
        data = self.found.data
        first, last = data.rfind(b"\n", 0, start) + 1, (data + b"\n").find(b"\n", end)
        after = data[first:start].decode() + new + data[end:last].decode()
        before = data[first:last].decode()
        return Edit(
            self.file, self.found.line(first), before, after if after.strip() else "", rarity
        )

    def _has_run(self, block: Node, ran: Collection[int]) -> bool:
        """A constructor with no statement has none to show that it ran."""
        lines = [self.found.line(part.start_byte) for part in parts_of(block) if is_statement(part)]
        return any(line in ran for line in lines) or (
            not lines and block.type == "constructor_body"
        )

    def _heading(
        self, method: Node, wanted: Collection[str], ran: Collection[int]
    ) -> Iterator[Edit]:
        name = method.child_by_field_name("name")
        if name and self.found.text(name) not in wanted:
            for near in spelt_like(self.found.text(name), wanted)[:2]:
                yield self.replacing(name.start_byte, name.end_byte, near, RARE)
        type = method.child_by_field_name("type")
        if name and type and self.found.text(name) == self.known.owner_at(self.found, method):
            yield self.replacing(type.start_byte, name.start_byte, "", CERTAIN)  # a constructor
        is_stopped_at = self.found.line(method.start_byte) in ran
        if type and is_stopped_at and not has_modifier(method, "static"):
            yield self.replacing(type.start_byte, type.start_byte, "static ", RARE)

    def _insertions(self, block: Node) -> Iterator[Edit]:
        """Where a statement stands seldom matters, so only the ends of each block are tried."""
        method = next((one for one in around(block) if one.type in METHODS), None)
        parts = [part for part in parts_of(block) if is_statement(part)]
        if not method:
            return
        if not parts:
            for rarity, new in missing_statements(method, self.scope_at(block.children[-1])):
                yield self.replacing(block.start_byte + 1, block.start_byte + 1, f" {new}", rarity)
            return
        for node in (part for part in parts if part.type in LOOPS or part.type in _LEAVING):
            changes = missing_statements(method, self.scope_at(node))
            yield from (self._before(node, new, rarity) for rarity, new in changes)
        if (last := parts[-1]).type not in _LEAVING:
            is_case = block.type == "switch_block_statement_group"
            changes = missing_statements(method, self.scope_at(block.children[-1]))
            for rarity, new in [*([(COMMON, "break;")] if is_case else []), *changes]:
                text = f"{self._break_at(last)}{new}"
                yield self.replacing(last.end_byte, last.end_byte, text, rarity)
        if block.parent == method and method.type == "method_declaration":
            found = self.found
            names = [name for one in parameters_of(method) for name, _ in declared_by(found, one)]
            gives = plain_type(found.text(method.child_by_field_name("type")))
            recurs = f"{found.name(method)}(" in found.text(block)
            for rarity, new in base_cases(names, gives, recurs, self.scope_at(parts[0])):
                yield self._before(parts[0], new, rarity)

    def _before(self, node: Node, new: str, rarity: int) -> Edit:
        return self.replacing(node.start_byte, node.start_byte, new + self._break_at(node), rarity)

    def _break_at(self, node: Node) -> str:
        """Return what goes between this statement and another beside it."""
        data = self.found.data
        lead = data[data.rfind(b"\n", 0, node.start_byte) + 1 : node.start_byte].decode()
        return f"\n{lead}" if lead == indent_of(lead) else " "

    def _moves(self, block: Node) -> Iterator[Edit]:
        """A statement in the wrong block, or two in the wrong order."""
        parts = [part for part in parts_of(block) if is_statement(part)]
        for node in parts:
            for inner in _inner_blocks(node):
                own = [part for part in parts_of(inner) if is_statement(part)]
                if own:
                    yield self._moved(own[-1], node.end_byte, self._break_at(node), COMMON)
                if own[1:]:
                    yield self._moved(own[0], node.start_byte, self._break_at(node), RARE)
            other = node.child_by_field_name("alternative")
            if other and other.type == "if_statement" and (word := other.prev_sibling):
                yield self.replacing(word.start_byte, other.start_byte, "", COMMON)
            if other and other.type == "block" and (word := other.prev_sibling):
                own = parts_of(other)
                start = word.prev_sibling.end_byte if word.prev_sibling else word.start_byte
                kept = "".join(self._break_at(node) + self.found.text(part) for part in own)
                yield self.replacing(start, other.end_byte, kept, RARE)
                if len(own) == 1 and block.parent and block.parent.type in LOOPS:
                    rest = self.found.data[other.end_byte : block.end_byte].decode()
                    text = rest + self._break_at(block.parent) + self.found.text(own[0])
                    yield self.replacing(start, block.end_byte, text, COMMON)
        for first, second in pairwise(parts):
            yield self._moved(second, first.start_byte, self._break_at(first), RARE)
            for inner in _inner_blocks(first):
                if own := [part for part in parts_of(inner) if is_statement(part)]:
                    leaves = own[-1].type in _LEAVING
                    to = own[-1].start_byte if leaves else own[-1].end_byte
                    yield self._moved(second, to, self._break_at(own[-1]), COMMON, is_before=leaves)
            for inner in _inner_blocks(second)[:1]:
                for part in [part for part in parts_of(inner) if is_statement(part)][:1]:
                    yield self._moved(first, part.start_byte, self._break_at(part), RARE, True)

    def _moved(
        self, node: Node, to: int, gap: str, rarity: int, is_before: bool | None = None
    ) -> Edit:
        """Return the edit that takes a statement to that place, before or after what is there."""
        data, own = self.found.data, self._break_at(node)
        start = node.start_byte - (len(own) if own != " " else 0)
        text = self.found.text(node)
        if "\n" in gap:
            lines = textwrap.dedent(own.lstrip("\n") + text).split("\n")
            text = gap.join(lines).lstrip()
        is_before = to < start + len(own) if is_before is None else is_before
        text = text + gap if is_before else gap + text
        if to <= start:
            return self.replacing(to, node.end_byte, text + data[to:start].decode(), rarity)
        moved = self.replacing(
            node.start_byte, to, data[node.end_byte : to].decode() + text, rarity
        )
        return replace(moved, after=re.sub(r"\A[ \t]*\n", "", moved.after))


def _inner_blocks(node: Node) -> list[Node]:
    """Return the blocks of a statement, and those of its last statements in turn."""
    parts = (node.child_by_field_name(name) for name in ("body", "consequence", "alternative"))
    blocks = []
    for part in filter(None, parts):
        last = [one for one in parts_of(part) if is_statement(one)][-1:]
        blocks += (
            [part, *(b for one in last for b in _inner_blocks(one))]
            if part.type == "block"
            else _inner_blocks(part)
        )
    return blocks


def _is_loose(expression: str) -> bool:
    """Return whether it has an operator outside any brackets."""
    depth = 0
    for letter in expression:
        depth += (letter in "([") - (letter in ")]")
        if letter == " " and not depth:
            return True
    return False
