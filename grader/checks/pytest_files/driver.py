"""Runs in the student's process: has pytest collect one file, then run one test at a time."""

from __future__ import annotations

import base64
import builtins
import os
import sys
import tempfile
from collections import Counter
from collections.abc import Generator
from difflib import get_close_matches
from pathlib import Path
from types import ModuleType
from typing import Any
from unittest import mock

import pytest
from _pytest.assertion.rewrite import _rewrite_test
from _pytest.config import _prepareconfig
from _pytest.skipping import evaluate_skip_marks, evaluate_xfail_marks

Program = Any  # the plugin page lists its members
_UNUSED = "cacheprovider faulthandler doctest junitxml pastebin stepwise "
_UNUSED += "threadexception unraisableexception"


class Watcher:
    """A pytest plugin that notes what went wrong."""

    def __init__(self) -> None:
        self.errors: list[BaseException] = []
        self.reports: list[Any] = []

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_makereport(self, call: Any) -> Generator[None, Any, Any]:
        report = yield
        self.errors += [call.excinfo.value] if call.excinfo else []
        return report

    def pytest_runtest_logreport(self, report: Any) -> None:
        self.reports.append(report)

    def pytest_collectreport(self, report: Any) -> None:
        self.reports.append(report)

    def pytest_exception_interact(self, call: Any) -> None:
        self.errors.append(call.excinfo.value)


watcher = Watcher()
session: Any = None
folder = Path()
held = ""  # which tests this process has been given
items: dict[tuple[str, int], Any] = {}  # by function and number
theirs: dict[str, Any] = {}  # the student's modules, by the names that the tests use
notes: list[str] = []
codes: dict[str, Any] = {}


def prepare(program: Program) -> None:
    """Start pytest once for the whole class, with no test and no settings of anyone's."""
    global session, folder
    folder = Path(program.scratch, "tests")
    os.environ["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"
    tempfile.tempdir = program.scratch
    options = ["-s", "-q", "--color=no", "-c", os.devnull, "--log-file", os.devnull]
    options += ["--rootdir", program.scratch]
    options += ["--confcutdir", program.scratch, "--basetemp", os.path.join(program.scratch, "tmp")]
    options += [f"-pno:{name}" for name in _UNUSED.split()]
    config = _prepareconfig([*options, program.scratch], [watcher])
    config._do_configure()
    session = pytest.Session.from_config(config)
    config.hook.pytest_sessionstart(session=session)
    # The sandbox refuses these everywhere, and `shutil.copy` within tmp_path calls them.
    vars(os).update(chmod=lambda *_, **__: None, utime=lambda *_, **__: None)


def holds_others(program: Program, identity: str) -> bool:
    """Return whether this process has been given tests other than those."""
    return held not in ("", identity)


def list_tests(program: Program, files: dict[str, str], name: str, modules: list[str]) -> object:
    """Return the tests that count, with a stand-in for any module of the student's, or an error."""
    theirs.update({module: mock.MagicMock(__name__=module, __all__=[]) for module in modules})
    _route_imports()
    return (
        _collect(files, name)
        or _missing_fixture()
        or [
            (
                item.nodeid.partition("::")[2],
                *key,
                (getattr(getattr(item, "obj", None), "__doc__", "") or "")
                .strip()
                .partition("\n")[0],
            )
            for key, item in items.items()
            if not (evaluate_skip_marks(item) or evaluate_xfail_marks(item))
        ]
    )


def load_again(program: Program, files: dict[str, str], wanted: dict[str, list[str]]) -> bool:
    """Take the student's modules as they are now. If tests are loaded, rebind them and say so."""
    theirs.clear()
    theirs.update({name: program.module(file) for name, file in files.items()})
    for name, names in wanted.items():
        _adopt_near_names(theirs[name], names)
    _route_imports()
    if held:
        session._setupstate.teardown_exact(None)
        for module in [m for m in sys.modules.values() if _is_ours(getattr(m, "__file__", None))]:
            file = str(module.__file__)
            if file not in codes:
                codes[file] = _rewrite_test(Path(file), session.config)[1]
            exec(codes[file], vars(module))
    return bool(held)


def load(program: Program, identity: str, files: dict[str, str], name: str) -> str | None:
    """Collect the tests. Return why that failed, if it did."""
    global held
    held = identity
    problem = _collect(files, name)
    _raise_theirs(program)
    return problem


def run_test(program: Program, function: str, number: int) -> object:
    """Return the verdict, a line on it, the details, and notes on names that were taken."""
    if (function, number) not in items:
        return "missing", "pytest did not find this test with your code loaded.", [], []
    item, order = items[function, number], list(items.values())
    watcher.errors, watcher.reports = [], []
    session._setupstate.teardown_exact(item)
    following = order[order.index(item) + 1 :][:1] or [None]
    item.repr_failure = item._repr_failure_py = lambda *_, **__: ""  # which is slow, and not needed
    try:
        session.config.hook.pytest_runtest_protocol(item=item, nextitem=following[0])
    except BaseException as stop:  # pytest itself is stopped, so the next test gets a new one
        watcher.errors.append(stop)
        _raise_theirs(program)
        return "broken", f"your code stopped pytest ({type(stop).__name__}).", [], notes
    reports = watcher.reports
    if any(report.skipped or hasattr(report, "wasxfail") for report in reports):
        return (
            "skipped",
            "your code made the test skip or expect a failure, which is no pass.",
            [],
            notes,
        )
    if all(report.passed for report in reports) and any(r.when == "call" for r in reports):
        return "passed", "", [], notes
    _raise_theirs(program)
    error = watcher.errors[0] if watcher.errors else AssertionError("it failed")
    first, *rest = str(error)[:3000].splitlines() or [""]
    failed = isinstance(error, AssertionError | pytest.fail.Exception)
    summary = first or "an assertion failed" if failed else f"{type(error).__name__}: {first}"
    return "failed" if failed else "error", summary, [*_test_line(error), *rest], notes


def _collect(files: dict[str, str], name: str) -> str | None:
    for path, encoded in files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_bytes(base64.b64decode(encoded))
    os.chdir(folder)
    sys.path[:0] = [str((folder / name).parent), str(folder)]
    seen: Counter[str] = Counter()
    try:
        collected = session.perform_collect([str(folder / name)])
    except (Exception, pytest.skip.Exception) as error:
        watcher.errors, collected = watcher.errors or [error], []
    for item in collected:
        function = item.nodeid.partition("::")[2].partition("[")[0]
        items[function, seen[function]] = item
        seen[function] += 1
    for first in watcher.errors[:1]:
        while first.__cause__:
            first = watcher.errors[0] = first.__cause__
        return " ".join([*_test_line(first)[:1], f"{type(first).__name__}: {first}"])[:1000]
    return "it was skipped" if any(report.skipped for report in watcher.reports) else None


def _missing_fixture() -> str | None:
    for item in items.values():
        known = {"request", *item._fixtureinfo.name2fixturedefs}
        for name in sorted(set(item.fixturenames) - known):
            return f"{item.name} needs the fixture '{name}', which is not defined"
    return None


def _is_ours(file: object) -> bool:
    return isinstance(file, str) and file.startswith(str(folder))


def _frames(error: BaseException) -> list[tuple[str, int]]:
    frames, trace = [], error.__traceback__
    while trace:
        frames.append((trace.tb_frame.f_code.co_filename, trace.tb_lineno))
        trace = trace.tb_next
    return frames


def _raise_theirs(program: Program) -> None:
    """An exception from the student's own lines is reported as any other of theirs is."""
    files = {getattr(module, "__file__", None) for module in program.modules}
    for error in watcher.errors[:1]:
        if any(file in files for file, _ in _frames(error)):
            raise error


def _test_line(error: BaseException) -> list[str]:
    """Return the line of the tests at which it was raised."""
    for file, line in reversed(_frames(error)):
        if _is_ours(file):
            code = Path(file).read_bytes().splitlines()[line - 1].decode("utf-8", "replace")
            return [f"{os.path.basename(file)}:{line}: {code.strip()}"]
    return []


def _adopt_near_names(module: ModuleType, wanted: list[str]) -> None:
    own = {
        name.lower().replace("_", ""): name
        for name, value in vars(module).items()
        if name not in wanted and getattr(value, "__module__", "") == module.__name__
    }
    for name in wanted:
        near = get_close_matches(name.lower().replace("_", ""), own, 1, 0.9)
        if near and not hasattr(module, name):
            setattr(module, name, getattr(module, own[near[0]]))
            notes.append(f"{own[near[0]]} was tested as {name}, because its name is close.")


def _route_imports() -> None:
    """Give the tests the student's modules, even one that is called as a standard one is."""
    plain = builtins.__import__

    def routed(
        name: str, globals: Any = None, locals: Any = None, fromlist: Any = (), level: int = 0
    ) -> Any:
        if level or name not in theirs or not _is_ours((globals or {}).get("__file__")):
            return plain(name, globals, locals, fromlist, level)
        module = theirs[name]
        if absent := [part for part in fromlist or () if part != "*" and not hasattr(module, part)]:
            # So that a function which is missing fails only the tests that use it.
            module = ModuleType(name)
            vars(module).update(vars(theirs[name]) | {part: _Absent(name, part) for part in absent})
        for part in [] if fromlist else name.split(".")[:0:-1]:
            module = mock.NonCallableMock(spec=[part], **{part: module})
        return module

    # The student's own imports pass through it too, and one that fails is no fault of this file.
    routed.__code__ = routed.__code__.replace(co_filename="<import>")
    vars(builtins)["__import__"] = routed
    for name, module in theirs.items():  # for `monkeypatch.setattr("module.name", ...)`
        if name not in sys.stdlib_module_names:
            sys.modules[name] = module


class _Absent:
    def __init__(self, module: str, name: str) -> None:
        self._problem = f"{module}.py does not define {name}"

    def __call__(self, *arguments: object, **options: object) -> None:
        pytest.fail(self._problem)

    def __getattr__(self, name: str) -> None:
        if name.startswith(("_", "pytest")):  # pytest looks over every name in a test file
            raise AttributeError(name)
        pytest.fail(self._problem)
