"""Lets a driver stand in for the classes and functions of other roles, so one mistake costs once.

The driver holds a skeleton for each such role: a text block called `STAND_IN_FOR_<role>`. Each
of the student's methods that the skeleton has first asks `mazegrader.StandIns` whether to run.
"""

import re
from collections.abc import Iterator

from tree_sitter import Node

from grader.languages.java.syntax import Change, Outline, Type, has_modifier, members, outline

_SKELETON = re.compile(r'(?s)STAND_IN_FOR_(\w+)\s*=\s*"""(.*?)"""')
_HOOKS = "mazegrader.StandIns"


def skeletons_in(driver: str) -> dict[str, str]:
    """Return the source of each, by its role."""
    return dict(_SKELETON.findall(driver))


def hooks(role: str, skeleton: str, own: Outline, type: Type, function: str) -> Iterator[Change]:
    """Yield the changes to a class that plays the role, or has the `function` that does."""
    ours, body = outline(skeleton), type.node.child_by_field_name("body")
    if not body or own.root.has_error:
        return
    added = [] if function else [f'{{ {_HOOKS}.onNew("{role}", this); }}']
    for name, wanted in ours.types[0].methods.items():
        if wanted.node.type != "method_declaration":
            continue
        theirs = [
            node
            for node in members(type.node)
            if node.type == "method_declaration" and own.name(node) == (function or name)
            if len(_parameters(own, node)) == len(_parameters(ours, wanted.node))
        ]
        for node in theirs[:1]:
            yield from _hook(role, name, own, node)
        inherits = set(type.bases) - set(ours.types[0].bases)
        if not (theirs or function or inherits):
            changes = [*_hook(role, name, ours, wanted.node), (0, wanted.node.start_byte, "")]
            changes.append((wanted.node.end_byte, len(ours.data), ""))
            added.append(" ".join(ours.edited(changes).split()))
    yield body.end_byte - 1, body.end_byte - 1, " ".join(added)


def _hook(role: str, name: str, own: Outline, method: Node) -> Iterator[Change]:
    receiver = "null" if has_modifier(method, "static") else "this"
    arguments = ", ".join(_parameters(own, method))
    call = f'{_HOOKS}.result("{name}", {receiver}, new Object[] {{{arguments}}});'
    void = own.text(method.child_by_field_name("type")) == "void"
    answering = f"{{ {call} return; }}" if void else f"return {call}"
    if body := method.child_by_field_name("body"):
        yield (
            body.start_byte + 1,
            body.start_byte + 1,
            f'if ({_HOOKS}.onCall("{role}")) {answering}',
        )


def _parameters(own: Outline, method: Node) -> list[str]:
    listed = method.child_by_field_name("parameters")
    parts = listed.named_children if listed else []
    return [own.name(part) for part in parts if part.type == "formal_parameter"]
