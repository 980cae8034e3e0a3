"""The one folder in which a child may write. It is emptied after each child."""

import os
import shutil
import stat
import tempfile

MOST_BYTES = 64 * 1024 * 1024
MOST_FILES = 2000


class Scratch:
    def __init__(self) -> None:
        self.path = os.path.realpath(tempfile.mkdtemp(prefix="maze-grader-"))

    def is_too_full(self) -> bool:
        """Return whether it is past a limit."""
        size, waiting, count = 0, [self.path], 0
        try:
            for folder in waiting:
                with os.scandir(folder) as entries:
                    for entry in entries:
                        status, count = entry.stat(follow_symlinks=False), count + 1
                        size += status.st_size
                        waiting += [entry.path] * stat.S_ISDIR(status.st_mode)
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
                os.chmod(path, mode & 0o777 | 0o500 * os.path.isdir(path))
            if times:
                os.utime(path, ns=(times[0], times[1]))
        except (OSError, ValueError, OverflowError):
            return False
        return True

    def empty(self) -> None:
        """Remove all that is in it."""
        for folder, folders, files in os.walk(self.path):
            protected = folders + files if os.name == "nt" else folders
            for path in (os.path.join(folder, name) for name in protected):
                if not os.path.islink(path):
                    os.chmod(path, 0o700)
        for entry in list(os.scandir(self.path)):
            (shutil.rmtree if entry.is_dir(follow_symlinks=False) else os.unlink)(entry.path)

    def remove(self) -> None:
        """Remove the folder itself."""
        shutil.rmtree(self.path, ignore_errors=True)
