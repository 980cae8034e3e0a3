"""What reviewers have done. Each has a file of their own, to which lines are only ever added.

So several can work at once, copies merge by keeping every line, and a crash loses nothing.
"""

import json
import os
from collections.abc import Sequence
from datetime import datetime, timezone
from pathlib import Path
from typing import Any, Literal, TypedDict

from grader.model.anchors import ANCHOR_SHAPE, Anchor
from grader.model.errors import UsageError
from grader.model.files import cannot_write
from grader.model.wire import has_shape
from grader.views.findings import file_stem

FORMAT = 1
HASH_LENGTH = 12
Kind = Literal["score", "comment", "deduction", "done", "settle", "remove"]


class _Details(TypedDict, total=False):
    item: str  # a score without one is the final score
    score: float
    out_of: float
    text: str  # a comment, or the reason for a score
    anchor: Anchor  # of a comment on a line
    deduction: str
    flag: str  # that is settled
    replaces: list[str]  # the marks that this one removes, or decides between
    batch: str  # the same for marks that were made, and are undone, together
    undo: bool  # a removal that is an undoing
    absent: bool  # the student has handed in nothing
    last_word: bool  # it stands even if another person's score differs


class Mark(_Details):
    id: str
    kind: Kind
    student: str
    author: str
    time: str
    submission: str  # the start of the hash of the work that the author saw


_NUMBER = {int, float}
_COMMON = dict.fromkeys(("id", "kind", "student", "author", "time", "submission"), str)
_SHAPES: dict[str, dict[str, object]] = {
    "score": {"score": _NUMBER, "out_of": _NUMBER, "text": str},
    "comment": {"text": str},
    "deduction": {"item": str, "deduction": str},
    "done": {"item": str},
    "settle": {"flag": str},
    "remove": {"replaces": [str]},
}
_OPTIONAL = {"item": str, "anchor": ANCHOR_SHAPE, "replaces": [str], "batch": str}
_LEFT_BY_GIT = (b"<<<<<<<", b"|||||||", b"=======", b">>>>>>>")


def now() -> str:
    """Return the time, in a form that sorts."""
    return datetime.now(timezone.utc).isoformat(timespec="microseconds")


class MarkFiles:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.warnings: list[str] = []
        self._lines: dict[bytes, Mark | None] = {}  # so that no line is parsed twice

    @property
    def paths(self) -> list[Path]:
        return sorted(self.folder.glob("[!.]*.jsonl"))

    def read(self) -> list[Mark]:
        """Return every mark. A line that is not whole is skipped with a warning."""
        marks: list[Mark] = []
        self.warnings = []
        for path in self.paths:
            for number, line in enumerate(path.read_bytes().splitlines(), 1):
                if line not in self._lines:
                    self._lines[line] = _parsed(line, path)
                if mark := self._lines[line]:
                    marks.append(mark)
                elif line.strip() and not line.startswith(_LEFT_BY_GIT):
                    self.warnings.append(
                        f"marks/{path.name}:{number}: this is not a whole mark, so it was skipped. "
                        "A save that was cut short leaves such a line. Mend or remove it."
                    )
        return marks

    def add(self, marks: Sequence[Mark]) -> None:
        """Add one author's marks. They are on the disk when this returns."""
        path = self.folder / f"{file_stem(marks[0]['author'])}.jsonl"
        lines = "".join(f"{json.dumps({'format': FORMAT, **mark})}\n" for mark in marks).encode()
        try:
            self.folder.mkdir(exist_ok=True)
            with path.open("a+b") as file:
                file.seek(max(0, file.tell() - 1))
                ended = file.read(1) in (b"", b"\n")
                file.write(lines if ended else b"\n" + lines)
                file.flush()
                os.fsync(file.fileno())
        except OSError as error:
            raise cannot_write(path, error) from None


def _parsed(line: bytes, path: Path) -> Mark | None:
    try:
        record: Any = json.loads(line)
    except (ValueError, RecursionError):
        return None
    if has_shape(record, {"format": int}) and record.pop("format") > FORMAT:
        raise UsageError(f"{path}: a newer release wrote this. Upgrade maze-grader.")
    if not (has_shape(record, _COMMON) and record["kind"] in _SHAPES):
        return None
    shape = _SHAPES[record["kind"]] | {key: _OPTIONAL[key] for key in _OPTIONAL if key in record}
    mark: Mark = record
    return mark if has_shape(record, shape) else None


def standing(marks: Sequence[Mark]) -> list[Mark]:
    """Return the marks that have not been removed. Removing a removal brings a mark back."""
    removals = [mark for mark in marks if mark["kind"] == "remove"]
    gone: set[str] = set()
    for _ in range(len(removals) + 1):  # until it settles, whatever order the clocks have given
        before, gone = gone, {id for r in removals if r["id"] not in gone for id in r["replaces"]}
        if gone == before:
            break
    return [mark for mark in marks if mark["id"] not in gone]
