"""What is seen when the tests are run on the solution, before anyone is graded."""

import re
import sys
from collections.abc import Callable
from dataclasses import dataclass, field
from importlib.util import find_spec
from typing import Any, NamedTuple

from grader.api import Failure, quote
from grader.checks.suites.suite import Key, Suite, Test

TIMES_THE_SOLUTION = 4  # how much slower than it right work may be
PAST_A_LIMIT = "cpu", "wall", "memory", "disk"
FORBIDDEN = "PermissionError"  # the `error` of whatever the sandbox refuses
_NO_FILE = "FileNotFoundError", "FileNotFoundException", "NoSuchFileException"
_NO_MODULE = re.compile(r"No module named '(\w+)")
_PATIENCE = 60  # seconds for the solution on one test, unless the assignment sets the limits
_SLOW = 0.5  # seconds; for a quicker solution the usual limits allow that already


class Verdict(NamedTuple):
    """How loading the tests went, or one of them."""

    verdict: str
    summary: str = ""
    details: tuple[str, ...] = ()
    error: str = ""  # the type of the exception
    lacks: tuple[str, str, str] | None = None  # a module, a name that it lacks, and a near one

    @classmethod
    def of(cls, failure: Failure) -> "Verdict":
        """Return the verdict on a test in which the work itself has failed."""
        cause = failure.cause
        error = (cause.kind if cause.kind in PAST_A_LIMIT else cause.type) if cause else ""
        refused = failure.mistake == "use of files, the network or processes"
        return cls("error", failure.message, error=FORBIDDEN if refused else error)


@dataclass
class Rehearsal:
    solved: bool  # it is of the solution
    loading: Verdict
    tests: list[Test] = field(default_factory=list)  # all that count in the file
    problem: str = ""  # why those cannot be graded
    verdicts: dict[Key, Verdict] = field(default_factory=dict)  # of those that were run
    least_seconds: dict[Key, float] = field(default_factory=dict)  # of the slow ones
    opened: set[str] = field(default_factory=set)
    may_open_more: bool = False  # where that cannot be seen
    specs: dict[str, Any] = field(default_factory=dict)  # as in `Suite`

    @property
    def outcome(self) -> tuple[str, dict[Key, str]]:
        return self.loading.verdict, {key: one.verdict for key, one in self.verdicts.items()}

    @property
    def lacks_a_file(self) -> bool:
        """Whether loading or a test has ended for want of one."""
        runs = self.loading, *self.verdicts.values()
        return any(run.error.rpartition(".")[2] in _NO_FILE for run in runs)

    def patience(self, suite: Suite) -> float:
        """Return the seconds that a test may take, if that is more than the limits."""
        return _PATIENCE if self.solved and not suite.has_set_times else 0

    def note(self, suite: Suite, test: Test, verdict: Verdict, seconds: float) -> None:
        """Record how a test went, and how long it took."""
        self.verdicts[test.key] = verdict
        if self.patience(suite) and not test.timeout and seconds > _SLOW:
            self.least_seconds[test.key] = round(TIMES_THE_SOLUTION * seconds, 1)

    def note_opened(self, paths: set[str] | None) -> None:
        """Record which files have been read, or with None that this cannot be told."""
        self.opened |= paths or set()
        self.may_open_more |= paths is None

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
            elif run.error == FORBIDDEN:
                return (
                    f"{name} does what the sandbox forbids, so no student could pass: "
                    f"{quote(said)} Tests can use only their own folder and no network. Only "
                    "pytest files that import subprocess can start processes. Change it, or "
                    "leave it out."
                )
            elif self.solved and run is not self.loading and run.error in PAST_A_LIMIT:
                return (
                    f"in {name} even the solution goes past a limit, so right work would fail: "
                    f"{quote(said)} Raise `limits`, mend the solution, or leave the test out."
                )
        return ""


ToRun = Callable[[Rehearsal], list[Test]]  # chooses among the tests, once they are listed
