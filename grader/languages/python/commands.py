"""What a test finds when it starts a process: `python`, and the commands of the libraries."""

import os
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

from grader.languages.python.libraries import Libraries

PYTHON: str = getattr(sys, "_base_executable", sys.executable)
_LAUNCHER = """\
#!/usr/bin/env python3
import pkgutil, sys
sys.exit(pkgutil.resolve_name({!r})())
"""


def write_commands(allowed: Libraries) -> str:
    """Return a folder for PATH and PYTHONPATH. A Python started so is seeded, as its parent is."""
    made = tempfile.mkdtemp(prefix="maze-grader-")
    folder, child = Path(made), Path(__file__).with_name("child")
    start = [(child / name).read_text("utf-8") for name in ("installed.py", "dice.py")]
    start.append(f"allow_libraries({allowed.modules!r}, {allowed.metadata!r})")
    start.append("replace_entropy(random.Random(1))\nseed_everything(0)\n")
    (folder / "sitecustomize.py").write_text("\n".join(start), "utf-8")
    for name, function in allowed.commands.items():
        (folder / name).write_text(_LAUNCHER.format(function), "utf-8")
        (folder / name).chmod(0o755)
    for name in ("python", "python3", f"python3.{sys.version_info.minor}"):
        with suppress(OSError):  # Windows has no links for all, but looks beside the interpreter
            os.symlink(PYTHON, folder / name)
    for path in (folder, folder / "sitecustomize.py"):  # for a child that is another user
        path.chmod(0o755)
    return made
