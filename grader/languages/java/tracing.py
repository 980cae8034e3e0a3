"""Adds calls of `mazegrader.Tracer` to a Java file, to count its steps or to record its lines."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache

from tree_sitter import Node

from grader.languages.java.scope import variables_at
from grader.languages.java.syntax import (
    BLOCKS,
    LOOPS,
    METHODS,
    Change,
    Outline,
    is_statement,
    outline,
    parse,
    statements,
    with_changes,
)

TRACER = "mazegrader.Tracer"
_STEP = f"{TRACER}.step();"
_LOOP = re.compile(rb"\b(?:for|while|do)\b")
_OURS = b"mazegrader."  # in what the builder has added


def start_of_work(body: Node) -> int:
    """Return where code can be put in a method: after any `super(...)`, and any stand-in's hook."""
    first = next(iter(statements(body.parent) if body.parent else ()), None)
    if first and (first.type == "explicit_constructor_invocation" or _OURS in (first.text or b"")):
        return first.end_byte
    return body.start_byte + 1


def counting_calls(found: Outline) -> list[Change]:
    """Return the changes that count each call of a method."""
    bodies = filter(None, (one.child_by_field_name("body") for one in found.nodes(*METHODS)))
    return [(at, at, _STEP) for at in map(start_of_work, bodies)]


def counted(code: bytes, opening: bytes, closing: bytes) -> bytes | None:
    """Return a piece of code with its loops counted, or None if it does not parse between those."""
    root = parse(opening + code + closing)
    if root.has_error:
        return None
    return with_changes(code, counting_loops(root, code, len(opening)))


def counting_loops(root: Node, code: bytes, offset: int = 0) -> list[Change]:
    """Return the changes that count each round of a loop. The code starts so far into the tree."""
    words = (
        root.descendant_for_byte_range(w.start() + offset, w.end() + offset)
        for w in _LOOP.finditer(code)
    )
    loops = dict.fromkeys(w.parent for w in words if w and w.parent and not w.is_named)
    bodies = [
        b
        for loop in loops
        if loop and loop.type in LOOPS and (b := loop.child_by_field_name("body"))
    ]
    closings = [(body.end_byte - offset, body.end_byte - offset, "}") for body in bodies]
    return closings + [(at := body.start_byte - offset, at, f"{{{_STEP}") for body in bodies]


@lru_cache(maxsize=16)
def recording(source: str, file: int, watched: int, names: Sequence[str], is_wary: bool) -> str:
    """Return the source with each statement announced, and those names noted at the watched line.

    If it `is_wary`, only variables are noted that are sure to have a value.
    """
    found = outline(source)
    if found.root.has_error:
        return source

    def mark(line: int, place: Node) -> str:
        call = f"{TRACER}.at({file}, {line})"
        if line != watched:
            return f"{call};"
        known = variables_at(found, place)
        known |= {f"this.{name}": one for name, one in known.items() if one.is_field}
        wanted = (n for n in names if n in known and (known[n].has_value or not is_wary))
        notes = "".join(f'{TRACER}.note("{name}", {name});' for name in wanted)
        return f"if ({call}) {{{notes}}}"

    closings: list[Change] = []
    openings: list[Change] = []
    for node, holder in _statements(found):
        line, text = found.line(node.start_byte), ""
        if holder.type in LOOPS:
            text = mark(found.line(holder.start_byte), node)
        if node.type != "block":
            text += mark(line, node)
        if text and holder.type not in BLOCKS:
            text = f"{{{text}"
            closings.append((node.end_byte, node.end_byte, "}"))
        openings.append((node.start_byte, node.start_byte, text))
    return found.edited(closings + openings)


def _statements(found: Outline) -> Iterator[tuple[Node, Node]]:
    """Yield each statement before which another can be put, with what holds it."""
    for holder in found.nodes(*BLOCKS, *LOOPS, "if_statement"):
        parts = holder.children
        if holder.type not in BLOCKS:
            fields = "body", "consequence", "alternative"
            parts = [part for name in fields if (part := holder.child_by_field_name(name))]
        for node in parts:
            is_ours = _OURS in found.data[node.start_byte : node.end_byte][:30]
            if (is_statement(node) or holder.type in LOOPS) and not is_ours:
                yield node, holder
