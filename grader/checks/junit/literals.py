"""Finds the literals that a test gives to the work, and writes others in their place."""

import json
import re
from collections.abc import Collection, Iterator
from typing import Any

from tree_sitter import Node

from grader.languages.java.syntax import COMMENTS, Outline, walk

_READERS = "Scanner", "StringReader", "ByteArrayInputStream"
_NUMBER = re.compile(r"(-?(?:0|[1-9]\d*)(?:\.\d+)?)([lLfFdD]?)")
_LIST = re.compile(r"(java\.util\.)?(List\.of|Arrays\.asList)\(")
_WRAPPER = re.compile(r"new (java\.util\.)?(Array|Linked)List\b")


def inputs_in(
    found: Outline, test: Node, callees: Collection[str]
) -> Iterator[tuple[str, list[Node]]]:
    """Yield each call of one of these or of a reader: its name, and where its arguments are."""
    variables = {
        found.name(node): value
        for node in walk(test)
        if node.type == "variable_declarator" and (value := node.child_by_field_name("value"))
    }
    for node in walk(test):
        if node.type in ("method_invocation", "object_creation_expression"):
            called = node.child_by_field_name("name") or node.child_by_field_name("type")
            name = found.text(called).partition("<")[0].rpartition(".")[2]
            if name in callees or name in _READERS:
                yield name, [_source(found, one, variables) for one in arguments_of(node)]


def arguments_of(call: Node) -> list[Node]:
    return _parts(call.child_by_field_name("arguments"))


def value_of(found: Outline, node: Node) -> Any:
    """Return what a literal, or an array or list of them, stands for. Anything else is None."""
    text = found.text(node)
    if (elements := _elements(found, node)) is not None:
        values = [value_of(found, element) for element in _parts(elements)]
        return None if None in values else values
    if number := _NUMBER.fullmatch(text):
        return json.loads(number[1])
    if node.type not in ("string_literal", "character_literal", "true", "false"):
        return None
    try:
        is_character = node.type == "character_literal"
        return json.loads(f'"{text[1:-1]}"' if is_character else text)
    except ValueError:
        return None


def written(found: Outline, like: Node, value: Any) -> str:
    """Return a literal of the same type as that one. An empty array does not show its type."""
    text = found.text(like)
    if elements := _elements(found, like):
        if not (isinstance(value, list) and (parts := _parts(elements))):
            return text
        before, brackets = text[: -len(found.text(elements))], found.text(elements)
        inner = ", ".join(written(found, parts[0], part) for part in value)
        return f"{before}{brackets[0]}{inner}{brackets[-1]}"
    if like.type == "character_literal":
        return f"'{json.dumps(value)[1:-1]}'"
    return json.dumps(value) + (number[2] if (number := _NUMBER.fullmatch(text)) else "")


def _source(found: Outline, node: Node, variables: dict[str, Node]) -> Node:
    """Look through a variable, `getBytes` and `new ArrayList<>(...)`."""
    if (text := found.text(node)) in variables:
        return _source(found, variables[text], {})
    if found.name(node) == "getBytes" and (owner := node.child_by_field_name("object")):
        return _source(found, owner, variables)
    is_copy = _WRAPPER.match(text) and len(arguments_of(node)) == 1
    return arguments_of(node)[0] if is_copy else node


def _elements(found: Outline, node: Node) -> Node | None:
    """Return the brackets that hold those of an array or a list."""
    if node.type == "array_creation_expression":
        return node.child_by_field_name("value")
    is_list = _LIST.match(found.text(node)) and found.name(node) in ("of", "asList")
    if is_list:
        return node.child_by_field_name("arguments")
    return node if node.type == "array_initializer" else None


def _parts(brackets: Node | None) -> list[Node]:
    return [n for n in brackets.named_children if n.type not in COMMENTS] if brackets else []
