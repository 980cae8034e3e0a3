"""Runs in the student's process: has pytest collect one file, then run one test at a time."""

from __future__ import annotations

import base64
import os
import sys
import tempfile
from collections.abc import Callable, Generator
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from types import CodeType
from typing import Any

import pytest
from _pytest.assertion.rewrite import _rewrite_test
from _pytest.config import _prepareconfig

from grader.checks.pytest_files import marks, scripts, trials
from grader.checks.pytest_files.missing_names import Absent, lacking
from grader.checks.pytest_files.naming import by_key, name_of
from grader.checks.pytest_files.reads import Reads
from grader.checks.pytest_files.wildcards import Wildcards
from grader.checks.suites.marks import NotUnderstood

Program = Any  # the plugin page lists its members
Verdict = tuple[str, str, list[str], str, object]  # as in session.py
_UNUSED = "faulthandler pastebin stepwise threadexception unraisableexception"
_PASSED: Verdict = "passed", "", [], "", None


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

    def pytest_plugin_registered(self, plugin: object, manager: Any) -> None:
        if _is_ours(getattr(plugin, "__file__", None)):  # a conftest.py, which missed the start
            others = manager.get_plugins() - {plugin}
            manager.subset_hook_caller("pytest_sessionstart", others)(session=session)

    def pytest_runtest_logreport(self, report: Any) -> None:
        self.reports.append(report)

    def pytest_collectreport(self, report: Any) -> None:
        self.reports.append(report)

    def pytest_exception_interact(self, call: Any) -> None:
        self.errors.append(call.excinfo.value)


watcher, again = Watcher(), trials.Again(lambda file: _is_ours(file))
session: Any = None
wildcards: Wildcards
items: dict[tuple[str, int], Any] = {}
course: dict[str, Any] = {}  # the course's Python files, each with its code once that is needed
reads = Reads()


def prepare(program: Program) -> None:
    """Start pytest once for the whole class, with no test and no settings of anyone's."""
    global session, wildcards
    os.makedirs(program.folder, exist_ok=True)
    tempfile.tempdir = program.scratch
    options = ["-s", "-q", "--color=no", "-c", os.devnull, "--log-file", os.devnull]
    options += ["--rootdir", program.folder, "--confcutdir", program.folder]
    options += ["--basetemp", os.path.join(program.scratch, "tmp")]
    options += [f"-pno:{name}" for name in _UNUSED.split()]
    config = _prepareconfig([*options, program.scratch], [watcher])
    config._do_configure()
    session = pytest.Session.from_config(config)
    config.hook.pytest_sessionstart(session=session)
    wildcards = Wildcards(_is_ours, program.scratch)
    marks.look_for_submitted_files_in(program.folder)


def write(program: Program, batch: dict[str, str]) -> None:
    for path, encoded in batch.items():
        with suppress(OSError):  # as with a name that this system does not allow
            program.write(path, base64.b64decode(encoded))
            reads.mark_unread(os.path.join(program.folder, path))


def has_collected(program: Program) -> bool:
    return bool(items)


def collect(program: Program, orders: dict[str, Any]) -> Verdict:
    """Lay out the files, and have pytest load the tests, which import the student's code."""
    write(program, orders["batch"])
    program.lay_out(orders["sources"], orders["imports_from"])
    course.update(dict.fromkeys(os.path.abspath(path) for path in orders["course"]))
    if orders["vets"]:
        wildcards.watch()
        helpers = (Path(path).with_suffix("").parts for path in orders["course"])
        session.config.pluginmanager.rewrite_hook._must_rewrite.update(
            ".".join(parts[first:]) for parts in helpers for first in range(len(parts))
        )
    elif not orders["words"]:
        sys.meta_path.remove(session.config.pluginmanager.rewrite_hook)
    file = Path(orders["file"]).absolute()
    verdict = _loading(program, orders["stand_ins"], lambda: _collect(file))
    if watcher.errors:
        items.clear()
    if program.is_on_trial:
        again.note(file, items.values())
    return verdict


def load_again(program: Program, stand_ins: list[list[str]]) -> Verdict:
    """Run the course's modules again, so that the tests have the student's as they are now."""

    def run_modules() -> None:
        session._setupstate.teardown_exact(None)
        for file, module in again.modules():
            course[file] = course[file] or _compiled(Path(file))
            exec(course[file], vars(module))
        if not again.restore_parameters():
            _collect(again.file)

    return _loading(program, stand_ins, run_modules)


def list_tests(program: Program) -> object:
    """Return the tests that count, or why they cannot be graded."""
    counted = {key: item for key, item in items.items() if marks.counts(item)}
    usual = 0 if any(map(marks.weighs_as_gradescope, items.values())) else 1
    tests = []
    for (function, number), item in counted.items():
        info = getattr(item, "_fixtureinfo", None)
        for name in sorted({*info.argnames} - {"request", *info.name2fixturedefs}) if info else ():
            return f"{item.name} needs the fixture '{name}', which is not defined. Define it"
        try:
            test = marks.describe(item)
        except NotUnderstood as error:
            return str(error)
        test["weight"] = usual if test["weight"] is None else test["weight"]
        tests.append(test | {"name": name_of(item), "function": function, "number": number})
    return tests


def note_what_is_opened(program: Program) -> None:
    reads.watch()


def list_opened(program: Program, paths: list[str]) -> tuple[list[str], bool]:
    return reads.among(program.folder, paths)


def run_test(program: Program, function: str, number: int, allows_wildcards: bool) -> Verdict:
    if (function, number) not in items:
        return "missing", "pytest did not find this test with your code loaded.", [], "", None
    item, order = items[function, number], list(items.values())
    watcher.errors, watcher.reports = [], []
    wildcards.found, wildcards.allowed = [], allows_wildcards
    if program.is_on_trial:
        again.used.add(item)
        if len(course) == 1 and trials.needs_no_pytest(item):  # so there is no conftest.py
            return _called_directly(program, item)
    getattr(marks.function_of(item), "__dict__", {}).pop("__score__", None)
    following = order[order.index(item) + 1 :][:1] or [None]
    item.repr_failure = item._repr_failure_py = lambda *_, **__: ""  # which is slow, and not needed
    with suppress(Exception):  # of a test that is not this check's
        session._setupstate.teardown_exact(item)
    try:
        session.config.hook.pytest_runtest_protocol(item=item, nextitem=following[0])
    except BaseException as stop:  # pytest itself is stopped, so the next test gets a new one
        _raise_if_theirs(program, stop)
        return "broken", f"your code stopped pytest ({type(stop).__name__}).", [], "", None
    reports = watcher.reports
    for name in wildcards.found[:1]:
        summary = f"your {name} equals anything, so it passes no assertion."
        return (
            "wildcard",
            summary,
            [line for e in watcher.errors[:1] for line in _line(e)],
            "",
            None,
        )
    if any(report.skipped or hasattr(report, "wasxfail") for report in reports):
        why = "your code made the test skip or expect a failure, which is no pass."
        return "skipped", why, [str(error) for error in watcher.errors[:1]], "", None
    if all(report.passed for report in reports) and any(r.when == "call" for r in reports):
        return _PASSED
    return _failed(program, watcher.errors[0] if watcher.errors else AssertionError("it failed"))


def _called_directly(program: Program, item: Any) -> Verdict:
    """Run a test in a tenth of pytest's time. A repair is confirmed by pytest itself."""
    try:
        item.obj(**trials.parameters_of(item))
    except BaseException as error:
        _raise_if_theirs(program, error)
        return "failed", "", [], "", None
    return ("wildcard", "", [], "", None) if wildcards.found else _PASSED


def score(program: Program, function: str, number: int) -> float | None:
    """Return what a test has passed to `set_score`."""
    value = getattr(marks.function_of(items.get((function, number))), "__score__", None)
    return None if value is None else float(value)


def record(program: Program, function: str, number: int) -> list[Any]:
    """Return the calls that a test makes into the work, unless it changes their surroundings."""
    if "monkeypatch" in getattr(items.get((function, number)), "fixturenames", ()):
        return []
    return scripts.record(program, lambda: run_test(program, function, number, True))


def replay(program: Program, some: list[Any], attributes: list[str], counts: bool) -> list[Any]:
    return scripts.replay(program, some, attributes, counts)


def _compiled(file: Path) -> CodeType:
    if session.config.pluginmanager.rewrite_hook in sys.meta_path:
        return _rewrite_test(file, session.config)[1]
    return compile(file.read_bytes(), file, "exec", dont_inherit=True)


def _collect(file: Path) -> None:
    session.config._configured = False  # or a conftest.py would be too late to name plugins
    try:
        items.update(by_key(session.perform_collect([str(file)])))
    finally:
        session.config._configured = True


def _loading(program: Program, stand_ins: list[list[str]], load: Callable[[], None]) -> Verdict:
    """Load the tests. A name that is only missing is there just while they import it."""
    watcher.errors, watcher.reports = [], []
    absent = []
    try:
        for name, wanted, near in stand_ins:
            own = vars(import_module(name))
            if wanted not in own:
                own[wanted] = own[near] if near in own else Absent(name, wanted)
                if near not in own:
                    absent.append((own, wanted))
        load()
    except BaseException as error:
        watcher.errors.append(error)
    for own, wanted in absent:
        own.pop(wanted, None)
    for first in watcher.errors[:1]:
        while type(first).__module__.startswith("_pytest") and first.__cause__:
            first = first.__cause__
        return _failed(program, first)
    skipped = [report.longrepr[-1] for report in watcher.reports if report.skipped]
    return ("skipped", f"it was skipped ({skipped[0]})", [], "", None) if skipped else _PASSED


def _failed(program: Program, error: BaseException) -> Verdict:
    _raise_if_theirs(program, error)
    first, *rest = program.plain(str(error)[:3000]).splitlines() or [""]
    failed, kind = isinstance(error, AssertionError | pytest.fail.Exception), type(error).__name__
    summary = first or "an assertion failed" if failed else f"{kind}: {first}"
    details = [*_line(error), *rest]
    return "failed" if failed else "error", summary, details, kind, lacking(program, error)


def _is_ours(file: Any) -> bool:
    return isinstance(file, str) and os.path.abspath(file) in course


def _frames(error: BaseException) -> list[tuple[str, int]]:
    frames, trace = [], error.__traceback__
    while trace:
        frames.append((trace.tb_frame.f_code.co_filename, trace.tb_lineno))
        trace = trace.tb_next
    return frames


def _raise_if_theirs(program: Program, error: BaseException) -> None:
    """An exception from the student's own lines is reported as any other of theirs is."""
    files = [file for file, _ in _frames(error)]
    files += [str(error.filename)] if isinstance(error, SyntaxError) else []
    if any(file in program.names for file in files):
        raise error


def _line(error: BaseException) -> list[str]:
    """Return the line of the tests at which it was raised."""
    for file, line in reversed(_frames(error)):
        with suppress(OSError, IndexError):  # the student's code may have changed the file
            if _is_ours(file):
                code = Path(file).read_bytes().splitlines()[line - 1].decode("utf-8", "replace")
                return [f"{os.path.basename(file)}:{line}: {code.strip()}"]
    return []
