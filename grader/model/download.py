"""A class as it was downloaded, before any of it is read."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Protocol

from grader.model.flags import Flag
from grader.model.results import Identity


class Unreadable(Exception):
    """A file cannot be read, or is past a limit. The message says which and why."""


class File(Protocol):
    """A file or folder, on disk or in an archive."""

    name: str
    is_folder: bool

    def children(self) -> list[File]:
        """Return what a folder holds, sorted by name. Raise Unreadable if that fails."""

    def read(self, limit: int) -> bytes:
        """Return a file's content. Raise Unreadable if that fails or it is over the limit."""


@dataclass
class Entry:
    """One student's part of a download."""

    id: str
    parts: list[tuple[str, File]]  # each under its true name; "" for a folder's content
    identity: Identity = field(default_factory=lambda: Identity())
    flags: list[str] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)  # for the instructor
    problem: str | None = None  # why their work cannot be had
    latest_first: bool = False  # the parts were handed in one by one, and are in this order

    def flag(self, name: str, reason: str) -> None:
        """Raise a flag for the instructor."""
        self.flags.append(Flag(name, reason))
        self.remarks.append(reason)
