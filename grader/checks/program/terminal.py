"""Runs a program once, and tells its prompts from the rest of what it prints.

A driver has three files above its working folder. It reads `input` and writes `output`. At each
read it adds a line to `reads`: the size of the output, how much of that was just passed to
`input()`, and how much has been typed once the read is done. So they are there even after a loop.
For a read after the input has been closed, the line is `closed`.
"""

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from grader.api import Failure, Pardon, Student

CALL_MAIN = Pardon("call main")
_READ = re.compile(rb"(\d{1,9}) (\d{1,9}) (\d{1,9})\n")
_MOST_LOGGED = 1 << 22


class Piece(NamedTuple):
    sort: Literal["output", "prompt", "input"]
    text: str


@dataclass
class Run:
    pieces: list[Piece] = field(default_factory=list)  # as a terminal would show them
    status: int | None = None  # if it has come to an end
    fault: Failure | None = None
    has_read: bool = False
    ran_dry: bool = False  # its last read found no more input
    read_closed: bool = False  # it tried to read when it had closed the input
    has_idle_main: bool = False  # perhaps
    files: dict[str, str | None] = field(default_factory=dict)  # that it was to write


def run_program(
    student: Student,
    role: str,
    typed: str,
    arguments: Sequence[str],
    data: Mapping[str, bytes],
    writes: Sequence[str],
    most: int,
    seed: int = 0,
) -> Run:
    """Return what happened. More than `most` bytes of output are a flood."""
    student.start(role, seed)
    keys = typed.encode()
    home = student.lay_out(role, {**data, "../input": keys})
    orders = {"home": home, "file": student.found.places[role].file, "arguments": arguments}
    more = {"most": most, "calls_main": CALL_MAIN in student.found.pardons}
    run = Run()
    try:
        run.status, run.has_idle_main = student.ask("run", orders | more, expect=(int, bool))
    except Failure as fault:
        cause = fault.cause
        if cause and cause.kind == "exit" and re.fullmatch(r"-?\d{1,10}", cause.text):
            run.status = int(cause.text) & 255
        else:
            run.fault, run.status = fault, 1 if cause and cause.kind == "exception" else None
    output = student.read_file("../output", most + 1) or b""
    log = student.read_file("../reads", _MOST_LOGGED) or b""
    reads = [(int(size), int(prompt), int(end)) for size, prompt, end in _READ.findall(log)]
    run.pieces = [piece for piece in _pieces(output, keys, reads) if piece.text]
    ends = [0, *(end for _, _, end in reads)]
    run.has_read, run.ran_dry = bool(reads), bool(reads) and ends[-2] == len(keys)
    run.read_closed = log.endswith(b"closed\n")
    for path in writes:
        content = student.read_file(path, most + 1)
        run.files[path] = None if content is None else _text(content)
    return run


def _pieces(output: bytes, typed: bytes, reads: list[tuple[int, int, int]]) -> Iterator[Piece]:
    """A prompt is what was passed to `input()`, and whatever else the line had before a read."""
    shown = taken = 0
    for size, prompt, end in reads:
        size = max(shown, min(size, len(output)))
        start = max(shown, output.rfind(b"\n", shown, max(shown, size - prompt)) + 1)
        yield Piece("output", _text(output[shown:start]))
        yield Piece("prompt", _text(output[start:size]))
        yield Piece("input", _text(typed[taken:end]))
        if taken < end == len(typed) and not typed.endswith(b"\n"):
            yield Piece("input", "\n")
        shown, taken = size, max(taken, end)
    yield Piece("output", _text(output[shown:]))


def _text(data: bytes) -> str:
    return data.decode("utf-8", "replace").replace(os.linesep, "\n")
