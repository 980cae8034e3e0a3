"""The grader's end of the wire. Nothing that a child sends is trusted."""

import json
import re
from dataclasses import dataclass, field
from typing import Any

from grader.core.wire import has_shape

MAX_LINE = 1 << 20
Frame = tuple[str, int, str]  # file, line, function

_DIGITS_TO_ZERO = bytes.maketrans(b"123456789", b"0" * 9)
_DUMP_STARTS = (b"Fatal Python error", b"Windows fatal", b"Current thread", b"Thread 0x", b"Stack")
_DUMP_FRAME = re.compile(r'File "(.*)", line (\d{1,9}) in (.*)')


@dataclass
class Fault(Exception):
    """The child did not answer."""

    kind: str  # exception, exit, input, breakpoint, stray, cpu, wall, memory, crash or garbled
    text: str = ""
    frames: list[Frame] = field(default_factory=list)  # the student's, outermost first
    fatal: bool = True  # whether the process is gone


_EVENTS = (
    {"printed": str},
    {"at": [(str, int, str)]},
    {
        "fault": {"exception", "exit", "input", "breakpoint", "stray", "wall", "memory"},
        "text": str,
        "frames": [(str, int, str)],
        "fatal": bool,
    },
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
    for shape in _EVENTS:
        if has_shape(message, shape):
            return {key: message[key] for key in shape}
    raise Fault("garbled")


def _depth(line: bytes) -> int:
    outside_strings = line.replace(b"\\\\", b"").replace(b'\\"', b"").split(b'"')[::2]
    depth = deepest = 0
    for bracket in re.findall(rb"[][{}]", b"".join(outside_strings)):
        depth += 1 if bracket in b"[{" else -1
        deepest = max(depth, deepest)
    return deepest


def is_dump(line: bytes) -> bool:
    """Return whether this line starts the stack dump of a dying interpreter."""
    return line.startswith(_DUMP_STARTS)


def dump_frames(dump: bytes) -> list[Frame]:
    """Return the frames in a stack dump, outermost first."""
    lines = dump.decode("ascii", "replace").splitlines()
    matches = (_DUMP_FRAME.fullmatch(line.strip()) for line in lines if len(line) < 2000)
    return [(_unescape(match[1]), int(match[2]), match[3]) for match in matches if match][::-1]


def _unescape(name: str) -> str:
    return re.sub(
        r"\\(?:x([0-9a-f]{2})|u([0-9a-f]{4})|U(000[0-9a-f]{5}))",
        lambda match: chr(int(match[1] or match[2] or match[3], 16)),
        name,
    )
