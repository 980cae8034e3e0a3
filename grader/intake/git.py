"""When a clone's last commit was made."""

import os
import re
import subprocess
from datetime import datetime, timezone
from pathlib import Path

from grader.core.download import File, Unreadable
from grader.intake.tree import DiskFile

_MOST = 1 << 20


def is_clone(folder: File) -> bool:
    """Return whether the folder is a git repository on disk."""
    return isinstance(folder, DiskFile) and os.path.isdir(os.path.join(folder.path, ".git"))


def commit_time(folder: File) -> str | None:
    """Return the time of the commit that is checked out, or None if it cannot be had."""
    if not (isinstance(folder, DiskFile) and is_clone(folder)):
        return None
    import tempfile  # slow to import, and `check` never needs it

    git = Path(folder.path, ".git")
    try:
        # A repository's config can make git run programs, so git is given only its objects.
        with tempfile.TemporaryDirectory() as empty:
            Path(empty, "refs").mkdir()
            Path(empty, "HEAD").write_text("ref: refs/heads/none\n")
            commit = subprocess.run(
                ["git", "cat-file", "commit", _head(git)],
                env=os.environ | {"GIT_DIR": empty, "GIT_OBJECT_DIRECTORY": str(git / "objects")},
                capture_output=True,
                timeout=10,
                check=True,
            ).stdout
        seconds = re.findall(rb"(?m)^committer .* (\d{1,11}) [-+]\d+$", commit)[0]
        return datetime.fromtimestamp(int(seconds), timezone.utc).isoformat()
    except (OSError, Unreadable, subprocess.SubprocessError, IndexError, ValueError):
        return None


def _head(git: Path) -> str:
    def read(name: str) -> str:
        return DiskFile(git / name, False).read(_MOST).decode()

    text = read("HEAD").strip()
    if branch := re.fullmatch(r"ref: (refs/heads/(?!.*\.\.).+)", text):
        if (git / branch[1]).exists():
            text = read(branch[1])
        else:
            text = "".join(re.findall(rf"(?m)^(\w+) {re.escape(branch[1])}$", read("packed-refs")))
    return str(re.findall(r"^[0-9a-f]{40}\b", text)[0])
