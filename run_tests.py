"""Sets up .venv with the development tools, then runs the tests. Arguments go to pytest."""

import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
python = ROOT / ".venv" / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
if not python.exists():
    venv.create(ROOT / ".venv", with_pip=True, symlinks=os.name != "nt")
sys.exit(
    subprocess.call([python, "-m", "pip", "install", "--quiet", "--editable", ".[dev]"], cwd=ROOT)
    or subprocess.call([python, "-m", "pytest", "-n2", "--dist=loadfile", *sys.argv[1:]], cwd=ROOT)
)
