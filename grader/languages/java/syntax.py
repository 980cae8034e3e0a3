"""The syntax tree of a Java file. A broken file has one too."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from typing import NamedTuple

import tree_sitter_java
from tree_sitter import Language, Node, Parser

_JAVA = Language(tree_sitter_java.language())
_SORTS = "class", "interface", "enum", "record"
TYPES = (*(f"{sort}_declaration" for sort in _SORTS), "annotation_type_declaration")
METHODS = "method_declaration", "constructor_declaration", "compact_constructor_declaration"
NAMES = "identifier", "type_identifier"
COMMENTS = "line_comment", "block_comment"
LOOPS = {"while_statement": "while", "do_statement": "while"}
LOOPS |= {"for_statement": "for", "enhanced_for_statement": "for"}
BLOCKS = "block", "constructor_body", "switch_block_statement_group"
_BODIES = "switch_block", "class_body", "catch_clause", "finally_clause"
_DOTTED = "scoped_identifier", "scoped_type_identifier", "field_access"
_PACKAGE_NAME = re.compile(r"[a-z_][\w$]*(\.[a-z_][\w$]*)*")  # by convention
_MOST_GUESSED = 200  # methods of a broken file
Change = tuple[int, int, str]  # these bytes of the file become that text


class Import(NamedTuple):
    name: str  # as it is written, less any `.*`
    starred: bool
    static: bool
    node: Node


class Method(NamedTuple):
    first: int  # line
    last: int
    written: bool  # it does more than throw or return null
    node: Node


@dataclass
class Type:
    """A top-level class, interface, enum or record."""

    sort: str
    name: str
    line: int
    bases: list[str]
    code: str
    node: Node
    methods: dict[str, Method] = field(default_factory=dict)


class Outline:
    def __init__(self, source: str) -> None:
        self.data = source.encode("utf-8", "replace")
        self.root = parse(self.data)
        self._line_ends = [found.start() for found in re.finditer(b"\n", self.data)]
        self._nodes: dict[str, list[Node]] = {}
        for node in walk(self.root):
            self._nodes.setdefault(node.type, []).append(node)
        declared = (_named(node) for node in self.nodes("package_declaration"))
        self.package = next((self.name(name) for name in declared if name), "")
        self.imports = [
            Import(self.name(name), _has(node, "asterisk"), _has(node, "static"), node)
            for node in self.nodes("import_declaration")
            if (name := _named(node))
        ]
        self.types = list(self._types())

    def nodes(self, *types: str) -> list[Node]:
        """Return every node of these types, in the order of the file."""
        found = [node for type in types for node in self._nodes.get(type, ())]
        return sorted(found, key=lambda node: node.start_byte) if types[1:] else found

    def text(self, node: Node | None) -> str:
        return self.data[node.start_byte : node.end_byte].decode() if node else ""

    def name(self, node: Node) -> str:
        """Return a dotted name with no spaces in it, or what a declaration declares."""
        declared = None if node.type in _DOTTED else node.child_by_field_name("name")
        return "".join(self.text(declared or node).split())

    def line(self, offset: int) -> int:
        """Return the number of the line that holds a byte."""
        return bisect_left(self._line_ends, offset) + 1

    def at(self, position: int) -> Node:
        """Return the smallest node at a position of javac's, which counts UTF-16 units."""
        before = self.data.decode().encode("utf-16-le")[: 2 * position]
        offset = len(before.decode("utf-16-le", "ignore").encode())
        return self.root.descendant_for_byte_range(offset, offset + 1) or self.root

    @cached_property
    def words(self) -> set[str]:
        """Every name in the code."""
        return set(map(self.text, self.nodes(*NAMES)))

    @cached_property
    def strings(self) -> set[str]:
        """The text of each string, up to any escape."""
        return set(map(self.text, self.nodes("string_fragment")))

    def loops(self) -> Iterator[tuple[str, int, int]]:
        """Yield "while" or "for", the first line and the last of each loop, outermost first."""
        for node in self.nodes(*LOOPS):
            yield LOOPS[node.type], self.line(node.start_byte), self.line(node.end_byte - 1)

    @cached_property
    def package_names(self) -> list[Node]:
        """Each place where a package is named: its declaration, an import, or before a class."""
        names = [_named(node) for node in self.nodes("package_declaration")]
        names += [_named(one.node) for one in self.imports if one.starred and not one.static]
        names += [
            node.children[0]
            for node in self.nodes(*_DOTTED)
            if self.text(node.children[-1])[:1].isupper()
        ]
        return [name for name in names if name and _PACKAGE_NAME.fullmatch(self.name(name))]

    def edited(self, changes: Iterable[Change]) -> str:
        """Return the source with these changes. No line moves; one inside another is dropped."""
        return with_changes(self.data, changes).decode()

    def unnamed_class(self, name: str) -> Type | None:
        """Return the class of a file that has a `main` outside any, as JDK 25 allows."""
        whole = self._with_methods(Type("class", name, 1, [], self.text(self.root), self.root))
        loose = whole.methods.get("main")
        is_loose = loose and loose.node.parent == self.root
        return whole if is_loose and not (self.types and self.root.has_error) else None

    def _types(self) -> Iterator[Type]:
        """Where brackets do not pair, a class is a keyword and a name, and has all that follows."""
        parts = [n for top in self.root.children for n in (top.children if top.is_error else [top])]
        for node in self.nodes(*TYPES) if self.root.has_error else ():
            unindented = self.data[node.start_byte - 1 : node.start_byte] == b"\n"
            if unindented and node not in parts:
                parts.append(node)
        for at, node in enumerate(parts):
            if node.type in TYPES:
                sort, name, heading = node.type.partition("_")[0], _name_of(node), node.children
            elif node.type in _SORTS and parts[at + 1 :] and parts[at + 1].type in NAMES:
                sort, name, heading = node.type, parts[at + 1], parts[at + 2 : at + 5]
            else:
                continue
            lists = (n for n in heading if n.type.startswith(("super", "extends")))
            bases = sorted({self._base(part) for one in lists for part in _listed(one)})
            code = self.text(node) if node.type in TYPES else self.data[node.start_byte :].decode()
            line = self.line(name.start_byte)
            yield self._with_methods(Type(sort, self.text(name), line, bases, code, node))

    def _with_methods(self, type: Type) -> Type:
        own = type.node.children if type.node == self.root else members(type.node)
        for node in own:
            if node.type in METHODS and node.child_by_field_name("body"):
                lines = self.line(_name_of(node).start_byte), self.line(node.end_byte - 1)
                method = Method(*lines, not is_stub(node), node)
                if method.written or self.name(node) not in type.methods:
                    type.methods[self.name(node)] = method
        for node in self.nodes("formal_parameters")[:_MOST_GUESSED] if self.root.has_error else ():
            name, line = node.prev_sibling, self.line(node.start_byte)
            if name and name.type in NAMES and line >= type.line:
                type.methods.setdefault(self.text(name), Method(line, line, True, name))
        return type

    def _base(self, node: Node) -> str:
        return self.text(node).partition("<")[0].rpartition(".")[2].strip()


@lru_cache(maxsize=128)
def outline(source: str) -> Outline:
    """Return the outline of a file."""
    return Outline(source)


def parse(code: bytes) -> Node:
    """Return the root of the syntax tree."""
    return Parser(_JAVA).parse(code).root_node


def first_error(node: Node) -> int | None:
    """Return the line on which the code stops making sense, if it does."""
    if not node.has_error:
        return None
    while inner := next((child for child in node.children if child.has_error), None):
        node = inner
    return node.start_point[0] + 1


def with_changes(code: bytes, changes: Iterable[Change]) -> bytes:
    """Do as `Outline.edited` does. Texts that go in at one place keep their order."""
    parts, done = [], 0
    for start, end, text in sorted(changes, key=lambda change: (change[0], -change[1])):
        if start >= done:
            parts += [code[done:start], text.encode(), b"\n" * code.count(b"\n", start, end)]
            done = end
    return b"".join([*parts, code[done:]])


def parts_of(node: Node | None) -> list[Node]:
    """Return the named nodes in one, less the comments."""
    return [part for part in (node.named_children if node else ()) if part.type not in COMMENTS]


def is_statement(node: Node) -> bool:
    """Return whether it is a statement. A block is one too."""
    if node.type == "switch_expression":
        return bool(node.parent and node.parent.type in BLOCKS)
    return node.type.endswith("_statement") or node.type in ("block", "local_variable_declaration")


def heading_of(statement: Node) -> Iterator[Node]:
    """Yield the named nodes of a statement, less those of the statements that it holds."""
    waiting = parts_of(statement)[::-1]
    while waiting:
        node = waiting.pop()
        starts_a_loop = node == statement.child_by_field_name("init")
        if starts_a_loop or not (is_statement(node) or node.type in _BODIES):
            yield node
            waiting += parts_of(node)[::-1]


def walk(top: Node) -> Iterator[Node]:
    """Yield a node and all that is in it, in the order of the file."""
    waiting = [top]
    while waiting:
        yield (node := waiting.pop())
        waiting += reversed(node.children)


def around(node: Node | None) -> Iterator[Node]:
    """Yield a node, and then each that it is in."""
    while node:
        yield node
        node = node.parent


def members(type: Node) -> list[Node]:
    """Return what a class declares."""
    body = type.child_by_field_name("body")
    parts = body.named_children if body else []
    parts += [n for p in parts if p.type == "enum_body_declarations" for n in p.named_children]
    return [part for part in parts if part.type not in (*COMMENTS, "enum_body_declarations")]


def statements(method: Node) -> list[Node]:
    """Return those of a method's body."""
    return parts_of(method.child_by_field_name("body"))


def is_stub(method: Node) -> bool:
    """Return whether it is empty, only throws, or only returns null."""
    return all(
        node.type == "throw_statement"
        or (node.type == "return_statement" and _has(node, "null_literal"))
        for node in statements(method)
    )


def is_placeholder(method: Node) -> bool:
    """Return whether it is a stub or only returns a constant, which some right answers do."""

    def is_constant(node: Node) -> bool:
        inner = node.named_children if node.type == "unary_expression" else [node]
        return all(one.type.endswith(("_literal", "true", "false")) for one in inner)

    return all(
        node.type == "throw_statement"
        or (node.type == "return_statement" and all(map(is_constant, node.named_children)))
        for node in statements(method)
    )


def has_modifier(declaration: Node, modifier: str) -> bool:
    """Return whether it is declared `static`, say."""
    return any(n.type == "modifiers" and _has(n, modifier) for n in declaration.children)


def replacing(node: Node, text: str = "") -> Change:
    """Return the change that puts this text in the node's place."""
    return node.start_byte, node.end_byte, text


def _has(node: Node, type: str) -> bool:
    return any(child.type == type for child in node.children)


def _named(declaration: Node) -> Node | None:
    names = (n for n in declaration.children if n.type in ("identifier", "scoped_identifier"))
    return next(names, None)


def _name_of(declaration: Node) -> Node:
    return declaration.child_by_field_name("name") or declaration


def _listed(heading: Node) -> list[Node]:
    """Return the types after an `extends` or `implements`."""
    parts = heading.named_children
    parts = parts[0].named_children if parts and parts[0].type == "type_list" else parts
    return [part for part in parts if part.type not in COMMENTS]
