"""Files and folders on disk, as a tree. No link is followed."""

from __future__ import annotations

import os
import stat
import unicodedata
from pathlib import Path

from grader.model.download import File, Unreadable
from grader.model.errors import UsageError


def too_big(limit: int) -> Unreadable:
    """Return the error for a file that is over a limit."""
    return Unreadable(f"it is over the limit of {limit // 1024:,} KB")


class DiskFile:
    def __init__(self, path: str | Path, is_folder: bool) -> None:
        self.path, self.is_folder = str(path), is_folder
        self.name = normal_name(os.path.basename(path))

    def children(self) -> list[File]:
        try:
            with os.scandir(self.path) as entries:
                files = [DiskFile(e.path, e.is_dir(follow_symlinks=False)) for e in entries]
        except OSError as error:
            raise Unreadable(str(error.strerror).lower()) from None
        return sorted(files, key=lambda file: file.name)

    @property
    def is_link(self) -> bool:
        """Whether it is a symbolic link."""
        return os.path.islink(self.path)

    def read(self, limit: int) -> bytes:
        try:
            status = os.lstat(self.path)
            if not stat.S_ISREG(status.st_mode):
                raise Unreadable("it is a link or a special file, and those are not followed")
            if status.st_size > limit:
                raise too_big(limit)
            with open(self.path, "rb") as file:
                return file.read(status.st_size)
        except OSError as error:
            raise Unreadable(str(error.strerror).lower()) from None


def open_download(path: Path) -> File:
    """Return the folder, zip or file that the user named."""
    if not path.exists():
        raise UsageError(f"{path}: there is no such file or folder. Check the path.")
    return DiskFile(path.resolve(), path.is_dir())


def normal_name(name: str) -> str:
    """Return a file's name in one spelling, whichever system wrote it."""
    return unicodedata.normalize("NFC", name.encode("utf-8", "backslashreplace").decode())
