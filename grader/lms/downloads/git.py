"""When the work in a clone was last changed."""

import os
import re
import subprocess
from datetime import datetime, timezone
from pathlib import Path

from grader.lms.downloads.tree import DiskFile
from grader.model.download import File, Unreadable

_MOST = 1 << 20


def is_clone(folder: File) -> bool:
    """Return whether the folder is a git repository on disk."""
    return isinstance(folder, DiskFile) and os.path.isdir(os.path.join(folder.path, ".git"))


def commit_time(folder: File, files: list[str]) -> str | None:
    """Return the time of the last commit that changed one of the files, if it can be had."""
    import tempfile  # slow to import, and `check` never needs it

    assert isinstance(folder, DiskFile)
    git = Path(folder.path, ".git")
    # With any suffix, since a file may have been read under another name.
    stems = (re.sub(r"( \(\d+\))?\.\w+$", "", file) for file in files)
    paths = [":(icase)" + re.sub(r"[][*?\\]", r"\\\g<0>", stem) + ".*" for stem in stems]
    notes = [
        f":(exclude,icase)*.{suffix}" for suffix in ("md", "pdf", "html", "log", "pyc", "class")
    ]
    try:
        # A repository's config can make git run programs, so git is given only its objects.
        with tempfile.TemporaryDirectory() as empty:
            Path(empty, "refs").mkdir()
            Path(empty, "HEAD").write_text("ref: refs/heads/none\n")
            if (git / "shallow").exists():
                Path(empty, "shallow").write_bytes(DiskFile(git / "shallow", False).read(_MOST))
            places = {"GIT_DIR": empty, "GIT_OBJECT_DIRECTORY": str(git / "objects")}

            def last_change(*only: str) -> list[bytes]:
                words = ["git", "rev-list", "-1", "--timestamp", _head(git), "--", *only]
                return subprocess.run(
                    words,
                    env=os.environ | places,
                    cwd=empty,
                    capture_output=True,
                    timeout=10,
                    check=True,
                ).stdout.split()

            seconds = ((paths and last_change(*paths, *notes)) or last_change())[0]
        return datetime.fromtimestamp(int(seconds), timezone.utc).isoformat()
    except (OSError, Unreadable, subprocess.SubprocessError, IndexError, ValueError, OverflowError):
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
