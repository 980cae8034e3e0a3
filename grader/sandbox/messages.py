"""The grader's end of the wire. Nothing that a child sends is trusted."""

import json
import re
from typing import Any

from grader.model.faults import Fault
from grader.model.wire import has_shape

MAX_LINE = 1 << 20
_DIGITS_TO_ZERO = bytes.maketrans(b"123456789", b"0" * 9)
_FAULT: dict[str, object] = {
    "fault": {
        *("exception", "syntax", "exit", "input", "breakpoint", "stray", "steps", "wall"),
        *("memory", "flood", "endless"),
    },
    "type": str,
    "text": str,
    "frames": [(str, int, str)],
    "fatal": bool,
}
_EVENTS: tuple[dict[str, object], ...] = (
    {"printed": str},
    {"change": str, "mode": {int, None}, "times": {(int, int), None}},
    {"at": [(str, int, str)]},
    {
        "steps": int,
        "ran": [(str, int, int)],
        "values": [(str, str)],
        "types": [(str, int, str, str)],
    },
    _FAULT | {"bases": [str]},  # those of an exception's class, which a child may leave out
    _FAULT,
)


def decode_line(line: bytes) -> list[Any] | dict[str, Any]:
    """Return an answer (a list of one) or a known event. Raise Fault for anything else."""
    # The parser recurses in C, so depth is bounded before it sees the line.
    if line.count(b"[") + line.count(b"{") > 50 and _depth(line) > 50:
        raise Fault("garbled")
    if len(line) > 1000 and b"0" * 1000 in line.translate(_DIGITS_TO_ZERO):
        raise Fault("garbled")  # a huge number takes old interpreters quadratic time to read
    try:
        message = json.loads(line.decode("ascii"))
    except ValueError:
        raise Fault("garbled") from None
    if type(message) is list and len(message) == 1:
        return message
    for shape in _EVENTS if type(message) is dict else ():
        if shape.keys() <= message.keys() and has_shape(message, shape):
            return {key: message[key] for key in shape}
    raise Fault("garbled")


def _depth(line: bytes) -> int:
    outside_strings = line.replace(b"\\\\", b"").replace(b'\\"', b"").split(b'"')[::2]
    depth = deepest = 0
    for bracket in re.findall(rb"[][{}]", b"".join(outside_strings)):
        depth += 1 if bracket in b"[{" else -1
        deepest = max(depth, deepest)
    return deepest
