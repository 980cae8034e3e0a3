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

    def empty(self) -> None:
        """Remove all that is in it."""
        for folder, folders, _ in os.walk(self.path):
            for path in (os.path.join(folder, name) for name in folders):
                if not os.path.islink(path):
                    os.chmod(path, 0o700)
        for entry in list(os.scandir(self.path)):
            (shutil.rmtree if entry.is_dir(follow_symlinks=False) else os.unlink)(entry.path)

    def remove(self) -> None:
        """Remove the folder itself."""
        shutil.rmtree(self.path, ignore_errors=True)
