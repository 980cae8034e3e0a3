"""Compiles many edits together. Each is a copy of the code that it changes, chosen by a number."""

import re
from collections.abc import Iterator, Mapping
from functools import lru_cache
from typing import NamedTuple

from tree_sitter import Node

from grader.languages.java.compiler import Build, Compiler
from grader.languages.java.scope import declared_by, parameters_of
from grader.languages.java.syntax import (
    METHODS,
    Change,
    Outline,
    around,
    has_modifier,
    outline,
    replacing,
)
from grader.languages.java.tracing import (
    TRACER,
    counted,
    counting_calls,
    counting_loops,
    start_of_work,
)
from grader.model.editing import Edit

_MOST_ROUNDS = 8  # of compiling, each without the edits that had errors in the last
_SLOT = re.compile(r"/\*@(start|end) (\d+) (\d+)\*/")
_CONSTANTS = "int", "long", "double", "float", "char", "boolean", "String"


class _Part(NamedTuple):
    """The body of a method or a constructor, or the first value of a field."""

    key: tuple[int, int]  # its last line, and how many before it end there. No rewriting moves it
    owner: Node
    start: int
    end: int


class _Copy(NamedTuple):
    number: int
    choice: str  # put where the part starts
    helper: str  # and where it ends; only a method has one


class Batch:
    def __init__(self, files: Mapping[str, str], compiler: Compiler) -> None:
        self.broken: set[int] = set()  # the edits that have turned out not to compile
        self.new_names: Mapping[str, str] = {}  # of classes that are graded under another
        self._files, self._compiler = files, compiler
        self._copies: dict[tuple[str, tuple[int, int]], list[_Copy]] = {}

    def add(self, number: int, edit: Edit) -> bool:
        """Return whether the edit can be compiled with the others, or is known not to compile."""
        found = outline(self._files[edit.file])
        old, new = found.data, edit.applied(self._files)[edit.file].encode("utf-8", "replace")
        for part in _parts(found):
            rest = len(old) - part.end
            if new.startswith(old[: part.start]) and new.endswith(old[part.end :]):
                if copy := _copy(number, found, part, new[part.start : len(new) - rest]):
                    self._copies.setdefault((edit.file, part.key), []).append(copy)
                else:
                    self.broken.add(number)
                return True
        return False

    def build(
        self, roots: list[str], sources: Mapping[str, str], files: Mapping[str, str], driver: int
    ) -> Build:
        """Do as `Compiler.build` does, with the steps counted and every edit that compiles."""
        for left in reversed(range(_MOST_ROUNDS)):
            if not left:
                self.broken.update(copy.number for some in self._copies.values() for copy in some)
            owners: dict[tuple[str, int], int] = {}
            own = {p: self._filled(p, sources[p], owners) for p in sources if p in self._files}
            build = self._compiler.build(roots, {**sources, **own}, files, driver)
            places = ((error.file, error.line) for error in build.errors)
            if not (guilty := {owners[at] for at in places if at in owners}):
                break
            self.broken |= guilty
        return build

    def _filled(self, file: str, source: str, owners: dict[tuple[str, int], int]) -> str:
        """Return the file with the copies in their slots, and note whose each new line is."""
        first, *rest = _SLOT.split(_with_slots(source))
        pieces, line = [first], first.count("\n") + 1
        for side, at, count, text in zip(*[iter(rest)] * 4, strict=True):
            copies = self._copies.get((file, (int(at), int(count))), ())
            for copy in (copy for copy in copies if copy.number not in self.broken):
                code = copy.choice if side == "start" else copy.helper
                for old, new in self.new_names.items():
                    code = re.sub(rf"\b{re.escape(old)}\b", new, code)
                if code:
                    lines = range(line + 1, line + code.count("\n") + 2)
                    owners |= {(file, number): copy.number for number in lines}
                    pieces.append(f"\n{code}\n")
                    line = lines.stop
            pieces.append(text)
            line += text.count("\n")
        return "".join(pieces)


@lru_cache(maxsize=16)
def _parts(found: Outline) -> list[_Part]:
    parts: list[_Part] = []
    for owner, start, end in _spans(found) if not found.root.has_error else ():
        line = found.line(owner.end_byte - 1)
        parts.append(_Part((line, sum(one.key[0] == line for one in parts)), owner, start, end))
    return parts


def _spans(found: Outline) -> Iterator[tuple[Node, int, int]]:
    for node in found.nodes(*METHODS[:2], "field_declaration"):
        if any(outer.type in (*METHODS, "field_declaration") for outer in around(node.parent)):
            continue  # it is in an anonymous class, and is copied with the code round that
        if body := node.child_by_field_name("body"):
            yield node, start_of_work(body), body.end_byte - 1
        for declarator in node.children_by_field_name("declarator"):
            value, type = declarator.child_by_field_name("value"), _type_of(found, declarator)
            if value and not (has_modifier(node, "final") and type in _CONSTANTS):
                yield declarator, value.start_byte, value.end_byte


def _type_of(found: Outline, declarator: Node) -> str:
    assert declarator.parent
    written = declarator.parent.child_by_field_name("type")
    return found.text(written) + found.text(declarator.child_by_field_name("dimensions"))


def _as_value(code: str, type: str) -> str:
    return f"new {type} {code}" if code.startswith("{") else code


@lru_cache(maxsize=16)
def _with_slots(source: str) -> str:
    """Return the file with its steps counted, and with comments where the copies go."""
    found = outline(source)
    if found.root.has_error:
        return source
    starts: list[Change] = []
    ends: list[Change] = []
    for (line, count), owner, start, end in _parts(found):
        opening, closing = (f"/*@{side} {line} {count}*/" for side in ("start", "end"))
        if owner.type == "variable_declarator":
            array = _as_value(
                found.data[start : start + 1].decode("latin-1"), _type_of(found, owner)
            )
            opening, closing = f"switch ({TRACER}.edit) {{{opening} default -> {array[:-1]}", ";}"
        elif owner.type == "constructor_declaration":
            opening, closing = f"{opening} {{", "}"
        else:
            end = owner.end_byte
        starts.append((start, start, opening))
        ends.append((end, end, closing))
    # A copy of a constructor may fail to set a field, and no line of its own would show that.
    fields = (one for one in found.nodes("field_declaration") if b"=" not in (one.text or b""))
    finals = [n for one in fields for n in one.children[0].children if n.type == "final"]
    loops = counting_loops(found.root, found.data)
    return found.edited([*counting_calls(found), *starts, *loops, *ends, *map(replacing, finals)])


def _copy(number: int, found: Outline, part: _Part, code: bytes) -> _Copy | None:
    owner, chosen = part.owner, f"if ({TRACER}.edit == {number})"
    is_field = owner.type == "variable_declarator"
    frame = (b"class C { Object o = ", b"; }") if is_field else (b"class C { C() {", b"\n} }")
    if (with_counts := counted(code, *frame)) is None:
        return None
    text = with_counts.decode()
    if is_field:
        return _Copy(number, f"case {number} -> {_as_value(text, _type_of(found, owner))};", "")
    if owner.type == "constructor_declaration":
        return _Copy(number, f"{chosen} {{{text}}} else", "")
    name, body = owner.child_by_field_name("name"), owner.child_by_field_name("body")
    assert name and body
    own = f"{found.text(name)}${number}"
    before = found.data[owner.start_byte : name.start_byte].decode().replace("@Override", "")
    heading = before + own + found.data[name.end_byte : body.start_byte].decode()
    names = (name for one in parameters_of(owner) for name, _ in declared_by(found, one))
    call = f"{own}({', '.join(names)});"
    is_void = found.text(owner.child_by_field_name("type")) == "void"
    choice = f"{chosen} {{ {call} return; }}" if is_void else f"{chosen} return {call}"
    return _Copy(number, choice, f"{heading}{{{text}}}")
