"""Sets up .venv with the development tools, then runs the tests. Arguments go to pytest.

The long trials are left out unless you add `-m slow`.
"""

import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
python = ROOT / ".venv" / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
if not python.exists():
    venv.create(ROOT / ".venv", with_pip=True, symlinks=os.name != "nt")
for step in (
    ["pip", "install", "--quiet", "--editable", ".[dev]"],
    ["compileall", "-q", "grader"],  # the tests start the command a thousand times
    ["pytest", "-n4", "--dist=loadfile", "-m", "not slow", *sys.argv[1:]],
):
    if status := subprocess.call([python, "-m", *step], cwd=ROOT):
        sys.exit(status)
