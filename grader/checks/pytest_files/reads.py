"""Runs beside the driver: finds out which files the tests read."""

import os
import sys
import time
from contextlib import suppress
from typing import Any

_NEVER = 1_000_000_000  # the time of access of a file that has not been read


class Reads:
    def __init__(self) -> None:
        self._opened: set[str] = set()
        self._is_watching = False

    def watch(self) -> None:
        """Watch Python's own `open`. What other code reads shows in the files' times of access."""

        def note(event: str, given: tuple[Any, ...]) -> None:
            if event == "open" and not (isinstance(given[0], int) or given[2] & os.O_WRONLY):
                self._opened.add(os.path.abspath(os.fsdecode(given[0])))

        sys.addaudithook(note)
        self._is_watching = True

    def mark_unread(self, file: str) -> None:
        if self._is_watching:
            os.utime(file, (_NEVER, time.time()))

    def among(self, folder: str, paths: list[str]) -> tuple[list[str], bool]:
        """Return which of these have been read, and whether this file system records that."""
        accessed = set()
        for path in paths:
            with suppress(OSError):
                if os.stat(os.path.join(folder, path)).st_atime != _NEVER:
                    accessed.add(path)
        seen = (p for p in paths if os.path.normpath(os.path.join(folder, p)) in self._opened)
        return sorted({*seen, *accessed}), bool(accessed)
