"""Reads the stack that an interpreter writes when it is stuck or dying."""

import re

from grader.model.faults import Frame

DUMP_STARTS = (b"Fatal Python error", b"Windows fatal", b"Current thread", b"Thread 0x", b"Stack")
_FRAME = re.compile(r'File "(.*)", line (\d{1,9}) in (.*)')


def dump_frames(dump: str) -> list[Frame]:
    """Return the frames in a stack dump, outermost first."""
    matches = (_FRAME.fullmatch(line.strip()) for line in dump.splitlines() if len(line) < 2000)
    return [(_unescape(match[1]), int(match[2]), match[3]) for match in matches if match][::-1]


def _unescape(name: str) -> str:
    return re.sub(
        r"\\(?:x([0-9a-f]{2})|u([0-9a-f]{4})|U(000[0-9a-f]{5}))",
        lambda match: chr(int(match[1] or match[2] or match[3], 16)),
        name,
    )
