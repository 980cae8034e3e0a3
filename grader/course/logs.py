"""The authors' logs. Each has a file of their own, to which lines are only ever added.

So several can work at once, copies merge by keeping every line, and a crash loses nothing.
"""

import json
import os
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from grader.model.decisions import Decision, problem_with
from grader.model.errors import UsageError
from grader.model.files import cannot_write, file_stem
from grader.model.wire import has_shape

FORMAT = 1
_LEFT_BY_GIT = (b"<<<<<<<", b"|||||||", b"=======", b">>>>>>>")


class Logs:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.warnings: list[str] = []
        self._lines: dict[bytes, Decision | None] = {}  # so that no line is parsed twice

    @property
    def paths(self) -> list[Path]:
        return sorted(self.folder.glob("[!.]*.jsonl"))

    def read(self) -> list[Decision]:
        """Return every decision once. A line that is not whole is skipped with a warning."""
        decisions: dict[str, Decision] = {}
        self.warnings = []
        for path in self.paths:
            for number, line in enumerate(path.read_bytes().splitlines(), 1):
                if line not in self._lines:
                    self._lines[line] = _parsed(line, path)
                if decision := self._lines[line]:
                    decisions[decision["id"]] = decision
                elif line.strip() and not line.startswith(_LEFT_BY_GIT):
                    self.warnings.append(
                        f"marks/{path.name}:{number}: this is not a whole mark, so it was skipped. "
                        "A save that was cut short leaves such a line. Mend or remove it."
                    )
        return list(decisions.values())

    def add(self, decisions: Sequence[Decision]) -> None:
        """Add one author's decisions. When this ends, all are on the disk or else none is."""
        path = self.folder / f"{file_stem(decisions[0]['author'])}.jsonl"
        lines = "".join(f"{json.dumps({'format': FORMAT, **one})}\n" for one in decisions).encode()
        size = None
        try:
            self.folder.mkdir(exist_ok=True)
            with path.open("a+b") as file:
                size = file.tell()
                file.seek(max(0, size - 1))
                ended = file.read(1) in (b"", b"\n")
                file.write(lines if ended else b"\n" + lines)
                file.flush()
                os.fsync(file.fileno())
        except OSError as error:
            if size is not None:
                with suppress(OSError):
                    os.truncate(path, size)
            raise cannot_write(path, error) from None


def _parsed(line: bytes, path: Path) -> Decision | None:
    try:
        record: Any = json.loads(line)
    except (ValueError, RecursionError):
        return None
    if has_shape(record, {"format": int}) and record.pop("format") > FORMAT:
        raise UsageError(f"{path}: a newer release wrote this. Upgrade maze-grader.")
    return None if problem_with(record) else record
