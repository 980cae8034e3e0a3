"""Reads Java for the search: its methods and statements, and the edits of those that ran."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import suppress
from functools import cached_property, lru_cache

from tree_sitter import Node

from grader.languages.java.edits.in_file import FileEdits
from grader.languages.java.edits.knowledge import Knowledge
from grader.languages.java.edits.mendings import mendings
from grader.languages.java.scope import declared_by, parameters_of
from grader.languages.java.syntax import (
    LOOPS,
    METHODS,
    NAMES,
    TYPES,
    Outline,
    heading_of,
    is_statement,
    members,
    outline,
    walk,
)
from grader.model.code import Line
from grader.model.editing import Edit, Editor, Function, Sighting, Statement

_DECIDING = (*LOOPS, "if_statement", "switch_expression")
_OPERATIONS = {
    *("binary_expression", "unary_expression", "ternary_expression", "array_access"),
    *("update_expression", "field_access", "instanceof_expression", "object_creation_expression"),
}
_COPYING = {"clone", "copyOf", "of", "print", "println", "valueOf", "emptyList"}
_IMPLICIT = {"main", "toString", "equals", "hashCode", "compareTo", "compare", "iterator", "run"}
_IMPLICIT |= {"hasNext", "next", "close"}


class JavaEditor(Editor):
    cost_of_a_try, cost_of_a_node, cost_of_an_idle_node = 2500, 6, 0.5

    def __init__(
        self, files: Mapping[str, str], asked: Collection[str], given: Mapping[str, str]
    ) -> None:
        super().__init__(files, asked)
        self._given = given

    def functions_in(self, file: str) -> Iterable[Function]:
        return _functions(file, self.files[file])

    def edits(self, ran: Collection[Line], types: Collection[Sighting]) -> Iterator[Edit]:
        called = {name for one in self.used for name in one.uses} | {*self.asked, *_IMPLICIT}
        for file, source in self.files.items():
            if lines := {line for own, line in ran if own == file}:
                with suppress(RecursionError):
                    yield from FileEdits(file, source, self._known).edits(lines, called)

    def mendings(self, file: str, line: int, error: str) -> Iterator[Edit]:
        sources = *self._given.values(), *self.files.values()
        words = {word for source in sources for word in outline(source).words}
        with suppress(RecursionError):
            yield from mendings(FileEdits(file, self.files[file], self._known), line, error, words)

    @cached_property
    def _known(self) -> Knowledge:
        unused = {one.name for one in self.functions} - {one.name for one in self.used}
        given, own = (map(outline, some.values()) for some in (self._given, self.files))
        return Knowledge(given, own, unused)


@lru_cache(maxsize=64)
def _functions(file: str, source: str) -> list[Function]:
    found = outline(source)
    functions = [Function(file, "", "", 1, source.count("\n") + 1)]
    for type in found.nodes(*TYPES):
        owner = found.name(type)
        functions.append(outside := Function(file, owner, "", *_lines(found, type)))
        for member in members(type):
            if member.type in METHODS:
                functions.append(_method(found, member, outside))
            elif member.type not in TYPES:
                outside.statements += _statements(found, member, "", set())
    return functions


def _method(found: Outline, node: Node, outer: Function) -> Function:
    name, parameters = found.name(node), parameters_of(node)
    function = Function(outer.file, outer.owner, name, *_lines(found, node), takes=len(parameters))
    function.is_implicit = node.type != "method_declaration" or name in _IMPLICIT
    declarations = (
        one for one in walk(node) if re.search("variable_declaration|parameter$|enhanced", one.type)
    )
    variables = {name for one in declarations for name, _ in declared_by(found, one)}
    variables |= {"this", *(name for one in outer.statements for name in one.sets)}
    function.statements = _statements(found, node, name, variables)
    if name == "equals" and (body := node.child_by_field_name("body")):
        at = found.line(body.start_byte)
        line = found.data.decode().split("\n")[at - 1]
        head, brace, tail = line.partition("{")
        function.always_true = Edit(
            outer.file, at, line, f"{head}{brace} if (true) return true; {tail}"
        )
    return function


def _statements(found: Outline, top: Node, function: str, variables: set[str]) -> list[Statement]:
    nodes = (n for n in walk(top) if is_statement(n) or (n == top and n.type not in METHODS))
    return [_statement(found, node, function, variables) for node in nodes if node.type != "block"]


def _statement(found: Outline, node: Node, function: str, variables: set[str]) -> Statement:
    parts = list(heading_of(node))
    sets = {function} if node.type == "return_statement" else set[str]()
    for part in (node, *parts):
        if part.type in ("variable_declarator", "enhanced_for_statement"):
            sets.add(found.name(part))
        elif part.type in ("assignment_expression", "update_expression") or (
            part.type == "method_invocation" and part.parent == node
        ):
            sets.update(re.findall(r"[\w$]+", found.text(part).removeprefix("this."))[:1])
    leaves = (found.text(part) for part in parts if not part.named_child_count)
    return Statement(
        found.line(node.start_byte),
        found.line(max((p.end_byte for p in parts), default=node.start_byte + 1) - 1),
        " ".join(
            [node.type, *leaves, *(found.text(p.child_by_field_name("operator")) for p in parts)]
        ),
        len(parts) + 1,
        frozenset(sets),
        frozenset(found.text(part) for part in parts if part.type in (*NAMES, "string_fragment")),
        node.type in _DECIDING,
        node.type != "throw_statement" and any(_computes(found, p, variables) for p in parts),
        found.line(node.end_byte - 1),
    )


def _computes(found: Outline, node: Node, variables: set[str]) -> bool:
    """Return whether this works on a value that may vary, other than by copying it."""
    if node.type == "method_invocation":
        return found.name(node) not in _COPYING
    if node.type == "assignment_expression":
        target = found.text(node.child_by_field_name("left"))
        return found.text(node.child_by_field_name("operator")) != "=" or "." in target
    if node.type not in _OPERATIONS or re.match(r"new \w+<", found.text(node)):
        return False
    return any(found.text(part) in variables for part in walk(node) if not part.child_count)


def _lines(found: Outline, node: Node) -> tuple[int, int]:
    return found.line(node.start_byte), found.line(node.end_byte - 1)
