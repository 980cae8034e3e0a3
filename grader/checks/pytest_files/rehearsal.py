"""Runs the tests on the solution before anyone is graded: to list them, and see what they open.

Where there is no solution, or it does not load, modules that answer anything stand in for it.
"""

from collections.abc import Callable, Mapping
from functools import partial

from grader.api import CheckKind, Discovery, Failure, Student
from grader.checks.pytest_files.session import collect, run_test
from grader.checks.suites.rehearsal import PAST_A_LIMIT, Rehearsal, ToRun, Verdict
from grader.checks.suites.suite import Suite, Test

_STAND_IN = b"""\
from unittest import mock as _mock

class _Anything(_mock.MagicMock):
    def __init__(self, *arguments, **options):
        super().__init__(*arguments, **options)
        type(self).__eq__ = lambda self, other: True

def __getattr__(name):
    if name.startswith("__"):
        raise AttributeError(name)
    return globals().setdefault(name, _Anything(__name__=name))
"""


def rehearse(
    suite: Suite,
    files: Mapping[str, bytes],
    found: Discovery,
    student: Student,
    to_run: ToRun,
) -> Rehearsal:
    """Load the tests in a new process, and run those that are chosen once they are listed."""
    absent = [name for name in suite.modules if CheckKind.module_role(name) not in found.places]
    packages = {
        ".".join(name.split(".")[:n]) for name in absent for n in range(1, name.count(".") + 1)
    }
    for name in {*absent, *packages}:
        path = name.replace(".", "/") + ("/__init__.py" if name in packages else ".py")
        files = {**files, path: _STAND_IN}

    def begin() -> Verdict:
        student.close()
        student.start("")
        student.ask("note_what_is_opened")
        return _caught(lambda: collect(suite, files, found, student))

    def note_opened() -> None:
        paths, sees_all = student.ask("list_opened", list(files))
        seen.opened.update(paths)
        seen.may_open_more = suite.starts_processes and not sees_all

    seen = Rehearsal(not absent, begin())
    if seen.loading.verdict != "passed":
        return seen
    listed = student.ask("list_tests")
    if isinstance(listed, str):
        seen.problem = listed
        return seen
    seen.tests = [Test(**test) for test in listed]
    note_opened()
    for test in to_run(seen):
        run = student.run
        student.allow(test.timeout, seen.patience(suite))
        verdict = _caught(partial(run_test, test, student))
        seen.note(suite, test, verdict, student.seconds_spent)
        if verdict.error in PAST_A_LIMIT:
            break
        if student.run != run or verdict.verdict == "broken":
            if not seen.solved or begin().verdict != "passed":
                break
        else:
            note_opened()
    return seen


def _caught(action: Callable[[], Verdict]) -> Verdict:
    try:
        return action()
    except Failure as failure:
        return Verdict.of(failure)
