"""The variables that can be named at a place in a Java file, with their types."""

from collections.abc import Iterator
from typing import NamedTuple

from tree_sitter import Node

from grader.languages.java.syntax import METHODS, TYPES, Outline, around, has_modifier, members

_DECLARING = "local_variable_declaration", "field_declaration", "constant_declaration"
_UNBOXED = {"Integer": "int", "Character": "char", "Boolean": "boolean"}
_UNBOXED |= {"Long": "long", "Double": "double", "Float": "float"}


class Variable(NamedTuple):
    type: str  # "" if it is not written
    is_field: bool = False
    has_value: bool = True  # from the start
    is_final: bool = False


def plain_type(text: str) -> str:
    """Return a type without spaces, and a box such as `Integer` as what it holds."""
    text = "".join(text.split())
    return "" if text == "var" else _UNBOXED.get(text, text)


def declared_by(found: Outline, node: Node) -> Iterator[tuple[str, Variable]]:
    """Yield the variables of a declaration, a parameter or an enhanced `for`."""
    written = node.child_by_field_name("type")
    if node.type == "spread_parameter":
        yield (
            found.name(node.named_children[-1]),
            Variable(f"{found.text(node.named_children[0])}[]"),
        )
    if not written:
        return
    is_field, is_final = node.type in _DECLARING[1:], has_modifier(node, "final")
    for part in node.children_by_field_name("declarator") or [node]:
        value = part.child_by_field_name("value")
        type = plain_type(found.text(written) + found.text(part.child_by_field_name("dimensions")))
        if not type and value and value.type == "object_creation_expression":
            type = plain_type(found.text(value.child_by_field_name("type")))
        has_value = is_field or part == node or bool(value)
        yield found.name(part), Variable(type, is_field, has_value, is_final)


def variables_at(found: Outline, place: Node) -> dict[str, Variable]:
    """Return those in scope just before a node, the nearest first."""
    variables: dict[str, Variable] = {}
    is_static = False
    for node in around(place):
        if not (outer := node.parent):
            break
        declarations: list[Node] = []
        if outer.type in TYPES:
            fields = (part for part in members(outer) if part.type in _DECLARING)
            declarations = [
                part for part in fields if not is_static or has_modifier(part, "static")
            ]
            is_static |= has_modifier(outer, "static")
        elif outer.type in METHODS:
            declarations = parameters_of(outer)
            is_static |= has_modifier(outer, "static")
        elif outer.type == "enhanced_for_statement" and node == outer.child_by_field_name("body"):
            declarations = [outer]
        else:
            earlier = (part for part in outer.named_children if part.end_byte <= node.start_byte)
            declarations = [part for part in earlier if part.type == _DECLARING[0]][::-1]
            is_static |= outer.type in ("static_initializer", *_DECLARING[1:]) and (
                outer.type == "static_initializer" or has_modifier(outer, "static")
            )
        for name, variable in (pair for one in declarations for pair in declared_by(found, one)):
            variables.setdefault(f"this.{name}" if name in variables else name, variable)
    return variables


def parameters_of(method: Node) -> list[Node]:
    """Return the declaration of each."""
    listed = method.child_by_field_name("parameters")
    return [one for one in (listed.named_children if listed else ()) if "parameter" in one.type]
