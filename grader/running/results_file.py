"""Reads and writes `results.json`, which has a line for each student, a line at a time."""

import json
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import Any

from grader.model.errors import UsageError
from grader.model.files import write_whole
from grader.model.results import FORMAT, Header, Result, json_lines, to_json

Span = tuple[int, int]  # where a student's line starts, and its length
_LIST_OPENS, _LIST_CLOSES = b'"submissions": [', b"]}"


class ResultsFile:
    def __init__(self, path: Path) -> None:
        if not path.is_file():
            raise UsageError(f"{path}: there is no such file. Name the folder that `grade` wrote.")
        self.path, self.stamp = path, stamp_of(path)
        with self._reading(), path.open("rb") as file:
            first = file.readline()
            self._streamed = first.startswith(b"{") and first.rstrip().endswith(_LIST_OPENS)
            whole: Any = json.loads(first + (_LIST_CLOSES if self._streamed else file.read()))
            if whole["format"] > FORMAT:
                raise UsageError(f"{path}: a newer release wrote this. Upgrade maze-grader.")
            self._listed = whole.pop("submissions")  # if some tool has laid the file out anew
            if missing := Header.__required_keys__ - whole.keys():
                raise KeyError(min(missing))
        self.header: Header = whole

    def results(self, part: int = 0, parts: int = 1) -> Iterator[tuple[Result, Span]]:
        """Yield each result with its place, or one of so many shares of them."""
        with self._reading():
            for line, span in islice(self._lines(), part, None, parts):
                result = json.loads(line)
                if missing := Result.__required_keys__ - result.keys():
                    raise KeyError(min(missing))
                yield result, span

    def lines_at(self, spans: Iterable[Span]) -> Iterator[bytes]:
        """Yield the JSON of the results at these places."""
        with self._reading(), self.path.open("rb") as file:
            for start, length in spans:
                file.seek(start)
                yield file.read(length) if self._streamed else to_json(self._listed[start]).encode()

    def _lines(self) -> Iterator[tuple[bytes, Span]]:
        if not self._streamed:
            yield from ((to_json(one).encode(), (at, 0)) for at, one in enumerate(self._listed))
            return
        with self.path.open("rb") as file:
            start = len(file.readline())
            while (line := file.readline()).strip() != _LIST_CLOSES:
                body = line.strip(b", \r\n")
                yield body, (start + line.index(b"{"), len(body))
                start += len(line)

    @contextmanager
    def _reading(self) -> Iterator[None]:
        try:
            yield
        except (OSError, ValueError, KeyError, TypeError, AttributeError) as error:
            raise UsageError(
                f"{self.path}: is damaged, or is not ours ({error!r}). Move it away and "
                "run `grade` again."
            ) from None


def stamp_of(path: Path) -> list[int]:
    """Return what changes whenever the file is replaced."""
    status = path.stat()
    return [status.st_size, status.st_mtime_ns]


def write_results(path: Path, header: Header, lines: Iterable[bytes]) -> list[Span]:
    """Replace the file in one step, and return where each result is."""
    spans: list[Span] = []

    def pieces() -> Iterator[bytes]:
        opening, closing = (text.encode() for text in json_lines(header, []))
        yield opening
        start = len(opening)
        for line in lines:
            comma = b"," if spans else b""
            spans.append((start + len(comma), len(line)))
            start += len(comma) + len(line) + 1
            yield from (comma, line, b"\n")
        yield closing

    write_whole(path, pieces(), sync=True)
    return spans
