"""The one folder in which a child may write. It is emptied after each child."""

import os
import shutil
import stat
import tempfile
import time
from collections.abc import Iterable, Mapping
from contextlib import suppress

from grader.model.policy import WORKING_FOLDER

MOST_BYTES = 64 * 1024 * 1024
MOST_FILES = 2000
_NEVER = 1_000_000_000  # the time of access of a file that has not been read


class Scratch:
    def __init__(self) -> None:
        self.path = os.path.realpath(tempfile.mkdtemp(prefix="maze-grader-"))
        self.working_folder = os.path.join(self.path, *WORKING_FOLDER)

    def is_too_full(self) -> bool:
        """Return whether it is past a limit."""
        size, waiting, count = 0, [self.path], 0
        try:
            for folder in waiting:
                with os.scandir(folder) as entries:
                    for entry in entries:
                        status, count = entry.stat(follow_symlinks=False), count + 1
                        size += status.st_size
                        if stat.S_ISDIR(status.st_mode):
                            waiting.append(entry.path)
                        if count > MOST_FILES or size > MOST_BYTES:
                            return True
        except FileNotFoundError:
            return False  # it is being changed, and the next look will tell
        except OSError:
            return True  # a folder that cannot be looked into could hold anything
        return False

    def change(self, path: str, mode: int | None, times: list[int] | None) -> bool:
        """Set the mode or the times of a file in it, and return whether that was done.

        A child must ask for this, since Landlock could not keep those calls within the folder.
        """
        try:
            path = os.path.realpath(path)
            if not path.startswith(os.path.join(self.path, "")):
                return False
            if mode is not None:  # a folder stays open, so that its size can be told
                os.chmod(path, mode & 0o777 | (0o500 if os.path.isdir(path) else 0))
            if times:
                os.utime(path, ns=(times[0], times[1]))
        except (OSError, ValueError, OverflowError):
            return False
        return True

    def fill(self, files: Mapping[str, bytes]) -> str:
        """Leave nothing but these files, by their paths from the working folder. Return that."""
        self.empty(keep_working_folder=True)
        os.makedirs(self.working_folder, exist_ok=True)
        for name, content in files.items():
            with suppress(OSError, ValueError):  # as with a name that this system does not allow
                path = self._inside(name)
                os.makedirs(os.path.dirname(path), exist_ok=True)
                with open(path, "wb") as file:
                    file.write(content)
                os.utime(path, (_NEVER, time.time()))
        if os.name == "posix" and (owner := os.stat(self.path)).st_uid != os.geteuid():
            for folder, folders, names in os.walk(self.path):  # the child is another user
                for name in folders + names:
                    os.lchown(os.path.join(folder, name), owner.st_uid, owner.st_gid)
        return self.working_folder

    def read(self, name: str, most: int) -> bytes | None:
        """Return the start of a file, by its path from the working folder, if it is there."""
        with suppress(OSError, ValueError), open(self._inside(name), "rb") as file:
            return file.read(most)
        return None

    def read_since_filling(self, names: Iterable[str]) -> set[str] | None:
        """Return which of these files have been read, or None if the system does not record it."""

        def was_read(path: str) -> bool:
            return not os.path.exists(path) or os.stat(path).st_atime != _NEVER

        with open(probe := os.path.join(self.path, ".probe"), "w+b") as file:
            os.write(file.fileno(), b".")
            os.utime(probe, (_NEVER, time.time()))
            file.seek(0)
            file.read()
        return {name for name in names if was_read(self._inside(name))} if was_read(probe) else None

    def empty(self, keep_working_folder: bool = False) -> None:
        """Remove all that is in it. A child that lives on needs its working folder."""
        folder = self.path
        for kept in (*WORKING_FOLDER, "") if keep_working_folder else [""]:
            for entry in list(os.scandir(folder)) if os.path.isdir(folder) else ():
                if entry.name != kept or not entry.is_dir(follow_symlinks=False):
                    _remove(entry)
            folder = os.path.join(folder, kept)

    def _inside(self, name: str) -> str:
        path = os.path.normpath(os.path.join(self.working_folder, name))
        if not path.startswith(os.path.join(self.path, "")):
            raise ValueError(f"{name} is outside the scratch folder")
        return path

    def remove(self) -> None:
        """Remove the folder itself."""
        shutil.rmtree(self.path, ignore_errors=True)


def _remove(entry: os.DirEntry[str]) -> None:
    """Remove a file or a folder, even one that has been made read-only."""
    remove = shutil.rmtree if entry.is_dir(follow_symlinks=False) else os.unlink
    try:
        remove(entry.path)
    except PermissionError:
        os.chmod(entry.path, 0o700)
        for folder, folders, files in os.walk(entry.path):
            for path in (os.path.join(folder, name) for name in folders + files):
                if not os.path.islink(path):
                    os.chmod(path, 0o700)
        remove(entry.path)
