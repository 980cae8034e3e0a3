"""Runs the tests on the solution before anyone is graded: to list them, and see what they open.

Where there is no solution, or it does not load, modules that answer anything stand in for it.
"""

import re
import sys
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import partial
from importlib.util import find_spec

from grader.api import CheckKind, Discovery, Failure, Student, quote
from grader.checks.pytest_files.session import Verdict, collect, run_test
from grader.checks.pytest_files.suite import Key, Suite, Test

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
_NO_MODULE = re.compile(r"No module named '(\w+)")
_PATIENCE = 60  # seconds for the solution on one test, unless the assignment sets the limits
TIMES_THE_SOLUTION = 4  # how much slower than it right work may be
_SLOW = 0.5  # seconds; for a quicker solution the usual limits allow that already
_PAST_A_LIMIT = "cpu", "wall", "memory", "disk"


@dataclass
class Rehearsal:
    solved: bool  # it is of the solution
    loading: Verdict
    tests: list[Test] = field(default_factory=list)  # all that count in the file
    problem: str = ""  # why those cannot be graded
    verdicts: dict[Key, Verdict] = field(default_factory=dict)  # of those that were run
    least_seconds: dict[Key, float] = field(default_factory=dict)  # of the slow ones
    opened: set[str] = field(default_factory=set)
    may_open_more: bool = False  # in a process of its own, where that cannot be seen

    @property
    def outcome(self) -> tuple[str, dict[Key, str]]:
        return self.loading.verdict, {key: one.verdict for key, one in self.verdicts.items()}

    def raised(self, error: str) -> bool:
        """Return whether loading or a test has ended in that type of exception."""
        return any(one.error == error for one in (self.loading, *self.verdicts.values()))

    def what_is_not_allowed(self, suite: Suite) -> str:
        """Return why right work could not pass in the sandbox, with the fix, or ""."""
        named = {test.key: test.name for test in self.tests}
        runs = [("loading it", self.loading), *((named[k], v) for k, v in self.verdicts.items())]
        for name, run in runs:
            said = " ".join([run.summary, *run.details])
            absent = _NO_MODULE.search(said) if run.verdict != "passed" else None
            theirs = {module.partition(".")[0] for module in suite.modules}
            if absent and absent[1] not in {*theirs, *sys.stdlib_module_names}:
                if run.verdict != "skipped" or find_spec(absent[1]):
                    return (
                        f"{name} imports '{absent[1]}', which is not in the starter or solution. "
                        f"If it is an installed package, add `libraries: [{absent[1]}]`; if "
                        "students write it, add its file to the solution."
                    )
            elif run.error == "PermissionError":
                return (
                    f"{name} does what the sandbox forbids, so no student could pass: "
                    f"{quote(said)} Tests can use only their own folder and no network, and start "
                    "processes only if they import subprocess. Change it, or leave it out."
                )
            elif self.solved and run is not self.loading and run.error in _PAST_A_LIMIT:
                return (
                    f"in {name} even the solution goes past a limit, so right work would fail: "
                    f"{quote(said)} Raise `limits`, mend the solution, or leave the test out."
                )
        return ""


def rehearse(
    suite: Suite,
    files: Mapping[str, bytes],
    found: Discovery,
    student: Student,
    to_run: Callable[[Rehearsal], list[Test]],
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
    patience = _PATIENCE if seen.solved and not suite.has_set_times else 0
    for test in to_run(seen):
        run = student.run
        student.allow(test.timeout, patience)
        verdict = seen.verdicts[test.key] = _caught(partial(run_test, test, student))
        if verdict.error in _PAST_A_LIMIT:
            break
        if patience and not test.timeout and student.seconds_spent > _SLOW:
            seen.least_seconds[test.key] = round(TIMES_THE_SOLUTION * student.seconds_spent, 1)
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
        cause = failure.cause
        error = (cause.kind if cause.kind in _PAST_A_LIMIT else cause.type) if cause else ""
        return Verdict("error", failure.message, error=error)
