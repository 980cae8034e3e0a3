"""Runs a suite under plain pytest, with no sandbox, and is the plugin that reports from there."""

import faulthandler
import json
import os
import random
import shlex
import subprocess
import sys
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from grader.api import Discovery
from grader.checks.pytest_files.layout import lay_out
from grader.checks.pytest_files.naming import by_key
from grader.checks.suites.suite import Suite

_ORDERS = "MAZE_GRADER_PLAIN"


def under_plain_pytest(
    suite: Suite, given: Mapping[str, bytes], found: Discovery, seconds: float
) -> dict[str, bool]:
    """Return whether each test passes. One that hangs or ends pytest fails, and the rest go on."""
    layout = lay_out(suite, {**given, **suite.public_files, **suite.files}, found)
    sources = {path: found.files[file].encode() for path, file in layout.sources.items()}
    passed: dict[str, bool] = {}
    while waiting := [test for test in suite.tests if test.name not in passed]:
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as top:
            folder, log = Path(top, "up", "up", "work"), Path(top, "log")
            for path, content in (sources | layout.data | layout.course).items():
                (folder / path).parent.mkdir(parents=True, exist_ok=True)
                (folder / path).write_bytes(content)
                (folder / path).chmod(0o755)
            tests = [
                (*test.key, test.name, test.timeout or seconds + test.least_seconds)
                for test in waiting
            ]
            Path(top, "orders").write_text(json.dumps([tests, seconds, str(log)]))
            log.touch()
            _run_pytest(suite.file, folder, layout.imports_from, Path(top, "orders"))
            reported = dict(map(json.loads, log.read_text().splitlines()))
        passed |= reported or {test.name: False for test in waiting}
    return passed


def _run_pytest(file: str, folder: Path, imports_from: list[str], orders: Path) -> None:
    environment = os.environ | {
        _ORDERS: str(orders),
        "PYTHONHASHSEED": "0",
        "PYTHONUTF8": "1",
        "MPLBACKEND": "Agg",
        "PYTEST_ADDOPTS": "",
        "PATH": os.pathsep.join([os.path.dirname(sys.executable), *os.get_exec_path()]),
    }
    options = ["-q", "--tb=no", "-p", "no:cacheprovider", "-p", __name__, "-c", os.devnull]
    options += ["--rootdir", ".", "--confcutdir", "."]
    options += ["-o", f"pythonpath={shlex.join(imports_from)}"]
    quiet: Any = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)
    subprocess.run(
        [sys.executable, "-m", "pytest", *options, file], cwd=folder, env=environment, **quiet
    )


class _Reporter:
    def __init__(self) -> None:
        tests, seconds, self._log = json.loads(Path(os.environ[_ORDERS]).read_text())
        self._wanted = {(function, number): rest for function, number, *rest in tests}
        self._tests: dict[str, list[Any]] = {}  # by pytest's id: the name and the seconds
        self._reports: list[Any] = []
        random.seed(0)
        faulthandler.dump_traceback_later(10 * seconds, exit=True, file=2)

    def pytest_collection_finish(self, session: Any) -> None:
        keyed = {key: item for key, item in by_key(session.items).items() if key in self._wanted}
        self._tests = {item.nodeid: self._wanted[key] for key, item in keyed.items()}
        session.items[:] = keyed.values()

    def pytest_runtest_logstart(self, nodeid: str) -> None:
        self._reports = []
        self._write(nodeid, False)
        faulthandler.dump_traceback_later(self._tests[nodeid][1], exit=True, file=2)

    def pytest_runtest_logreport(self, report: Any) -> None:
        self._reports.append(report)

    def pytest_runtest_logfinish(self, nodeid: str) -> None:
        self._write(nodeid, all(report.passed for report in self._reports))

    def _write(self, nodeid: str, passed: bool) -> None:
        with open(self._log, "a") as log:
            print(json.dumps([self._tests[nodeid][0], passed]), file=log)


def pytest_configure(config: Any) -> None:
    from grader.checks.pytest_files.marks import look_for_submitted_files_in

    look_for_submitted_files_in(os.getcwd())
    config.pluginmanager.register(_Reporter())
