"""Takes the hidden tests out of a Java file, with all that only they use. No other line moves."""

from collections.abc import Collection, Iterator

from tree_sitter import Node

from grader.api import decode
from grader.languages.java.syntax import (
    COMMENTS,
    NAMES,
    TYPES,
    Outline,
    around,
    members,
    outline,
    replacing,
    walk,
)

_TESTS = "Test", "ParameterizedTest", "RepeatedTest", "TestFactory", "TestTemplate"
_SET_UP = "Before", "BeforeEach", "BeforeAll", "BeforeClass"


def without_tests(source: bytes, functions: Collection[str]) -> bytes:
    """Return the file without these, named as in `WhenEmpty.pops`."""
    found = outline(decode(source))
    parts = [part for type in found.types for part in (type.node, *_parts(found, type.node))]
    parts += [one.node for one in found.imports]
    gone = {p for p in parts if _is_test(found, p) and _is_among(found, p, functions)}
    while more := _only_needed_by(gone, parts, found):
        gone |= more
    comments = (comment for part in gone for comment in _comments_on(found, part))
    return found.edited(map(replacing, (*gone, *comments))).encode()


def tests_in(found: Outline) -> dict[str, list[str]]:
    """Return the name of each method that is a test, with its annotations."""
    methods = (node for node in found.nodes("method_declaration") if _is_test(found, node))
    return {found.name(node): _annotations(found, node) for node in methods}


def _annotations(found: Outline, declaration: Node) -> list[str]:
    """Return their simple names."""
    modifiers = (
        n for part in declaration.children if part.type == "modifiers" for n in part.children
    )
    return [found.name(n).rpartition(".")[2] for n in modifiers if n.type.endswith("annotation")]


def _is_among(found: Outline, method: Node, functions: Collection[str]) -> bool:
    names = [found.name(n) for n in around(method) if n == method or n.type in TYPES][::-1]
    return ".".join(names) in functions or ".".join(names[1:]) in functions


def _is_test(found: Outline, part: Node) -> bool:
    return part.type == "method_declaration" and any(
        name in _TESTS for name in _annotations(found, part)
    )


def _opens_up(found: Outline, part: Node) -> bool:
    """Return whether its own members or statements are kept or taken out one by one."""
    is_set_up = any(name in _SET_UP for name in _annotations(found, part))
    has_tests = part.type in TYPES and any(_is_test(found, node) for node in walk(part))
    return has_tests or is_set_up or part.type == "static_initializer"


def _inner(part: Node) -> list[Node]:
    body = part.children[-1]
    return members(part) if part.type in TYPES else body.named_children


def _parts(found: Outline, outer: Node) -> Iterator[Node]:
    for part in _inner(outer) if _opens_up(found, outer) else ():
        yield part
        yield from _parts(found, part)


def _only_needed_by(gone: set[Node], parts: list[Node], found: Outline) -> set[Node]:
    wanted = {name for part in gone for name in _reads(found, part)}
    left = [part for part in parts if gone.isdisjoint(around(part))]
    reads = {part: _reads(found, part) for part in left if not _opens_up(found, part)}
    reads |= {p: _reads(found, *p.children[:-1]) for p in left if p not in reads}
    more = set()
    for part in left:
        tests = [node for node in walk(part) if _is_test(found, node)]
        names = _sets(found, part)
        unwanted = gone.issuperset(tests) if tests else names & wanted
        others = (one for one in left if part not in around(one))
        users = (one for one in others if _is_test(found, one) or not _sets(found, one) & names)
        if names and unwanted and not any(names & reads[one] for one in users):
            more.add(part)
    return more


def _sets(found: Outline, part: Node) -> set[str]:
    """Return the names that it declares or fills, as `cases.add(...)` does."""
    if part.type == "import_declaration":
        return {found.text(part).rstrip("; ").rpartition(".")[2]}
    if part.type == "expression_statement":
        inner = part.named_children[0]
        fills = found.name(inner) in ("add", "addAll", "put", "putAll")
        target = inner.child_by_field_name("object" if fills else "left")
        return {found.text(target).removeprefix("this.").partition("[")[0]} - {""}
    if part.type.startswith(("method", "constructor")) and _annotations(found, part):
        return set()  # JUnit calls it
    declarators = part.children_by_field_name("declarator") or [part]
    return {found.name(node) for node in declarators if node.child_by_field_name("name")}


def _reads(found: Outline, *tops: Node) -> set[str]:
    """Return every name in it, and in its strings, which may name a source of arguments."""
    nodes = (node for top in tops for node in walk(top) if node.type in (*NAMES, "string_fragment"))
    return {found.text(node).rpartition("#")[2] for node in nodes}


def _comments_on(found: Outline, part: Node) -> Iterator[Node]:
    before, after = part.prev_sibling, part.next_sibling
    while before and before.type in COMMENTS:
        yield before
        before = before.prev_sibling
    if (
        after
        and after.type in COMMENTS
        and found.line(after.start_byte) == found.line(part.end_byte)
    ):
        yield after
