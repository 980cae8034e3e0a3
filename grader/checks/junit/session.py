"""The grader's side of the driver: lets JUnit run, and gives each test its time as it starts."""

import posixpath
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from grader.api import Failure, Student, has_shape, quote
from grader.checks.junit.fitting import Fitting
from grader.checks.suites.rehearsal import FORBIDDEN, Verdict
from grader.checks.suites.suite import Suite
from grader.languages.java.with_course import COURSE

MOST_EVENTS = 30_000
_SET_UP_SECONDS = 10  # for what runs outside any test, such as JUnit's own start
_HOW = frozenset({"passed", "failed", "skipped"})
_EVENTS = [
    ("starts", str),
    ("found", str, str, str, str, list),
    ("ends", str, _HOW, bool, [(str, str, str, [(str, int, str)])], int),
]
_TIMED_OUT = "TestTimedOutException", "ExecutionTimeoutException"  # the thread goes on running
_REFUSED = "AccessDeniedException", "SocketException"
Allow = Callable[[str], None]  # gives a test its time, by its address


@dataclass
class Ending:
    """How a test or a group of them went. A fault of the work has a `failure`."""

    verdict: Verdict
    failure: Failure | None = None
    printed: list[tuple[int, str]] = field(default_factory=list)
    seconds: float = 0


class Session:
    """After a test has ended the JVM, the others run in a new one, the earlier for their set-up."""

    def __init__(
        self, suite: Suite, files: Mapping[str, bytes], fitting: Fitting, student: Student
    ) -> None:
        self.endings: dict[str, Ending] = {}  # by address
        self.found: dict[
            str, list[Any]
        ] = {}  # while listing: the class, method, title, annotations
        self.data = {path: files[path] for path in files if not path.endswith(".java")}
        self._suite, self._fitting, self._student = suite, fitting, student
        self._open: list[str] = []  # the groups and the test that have started

    def run(
        self, wanted: list[str] | None, allow: Allow, seed: int = 0, most_lost: int = 0
    ) -> None:
        """Run these, or list and run all. Give up once `most_lost` of them have ended a JVM."""
        left: list[str] = []
        while True:
            self._open = [""]
            try:
                self._once(wanted, left, allow, seed)
                return
            except Failure as failure:
                printed, seconds = self._student.take_printed(), self._student.seconds_spent
                culprit = self._open[-1]
                self.endings.setdefault(
                    culprit, Ending(Verdict.of(failure), failure, printed, seconds)
                )
                self._student.close()
            left.append(culprit)
            if (
                not culprit
                or len(left) == most_lost
                or left.count(culprit) > 1
                or (wanted and all(map(self.ending_of, wanted)))
            ):
                return

    def ending_of(self, address: str) -> Ending | None:
        """Return how a test went, or else the group that kept it from running."""
        while address not in self.endings and address:
            address = address.rpartition("/")[0]
        return self.endings.get(address)

    def _once(self, wanted: list[str] | None, left: list[str], allow: Allow, seed: int) -> None:
        student, shape = self._student, frozenset({None, list})
        student.allow(None, _SET_UP_SECONDS)
        student.start("", seed)
        student.lay_out("", self.data)
        event = student.ask("run", self._suite.file, wanted, left, expect=shape)
        tests = set(wanted or ())
        for _ in range(MOST_EVENTS):
            if event is None:
                return
            if not any(has_shape(event, one) for one in _EVENTS):
                break
            sort, address, *rest = event
            if sort == "found":
                self.found[address] = rest
                tests.add(address)
            if sort == "ends":
                ending = self._ending(*rest)
                if address in tests or ending.verdict.verdict != "passed":
                    self.endings.setdefault(address, ending)
                if address in self._open[1:]:
                    del self._open[self._open.index(address, 1) :]
                if address in tests:
                    student.allow(None, _SET_UP_SECONDS)
            else:
                self._open.append(address)
                if address in tests:
                    allow(address)
            event = student.answer(None, expect=shape)
        raise Failure("The tests did not come to an end with your code.", "tests without end")

    def _ending(self, how: str, assertion: bool, reports: list[Any], lacked: int) -> Ending:
        """Return how it went. Raise Failure if the JVM is not fit for another test."""
        student, causes = self._student, self._fitting.causes
        for kind, type, _, frames in reports:
            if kind == "memory" or type in _TIMED_OUT:
                raise student.failure_of([kind if kind == "memory" else "timeout", "", "", frames])
        verdict = Verdict(how) if how == "passed" else self._verdict(how, assertion, reports)
        failure = None
        if 0 <= lacked < len(causes):
            failure = causes[lacked]
        elif verdict.verdict == "error":  # which is theirs if it was thrown on a line of theirs
            theirs = (one for one in reports if any(file[:1] != "<" for file, _, _ in one[3]))
            failure = next(map(student.failure_of, theirs), None)
        verdict = Verdict.of(failure) if failure else verdict
        return Ending(verdict, failure, student.take_printed(), student.seconds_spent)

    def _verdict(self, how: str, assertion: bool, reports: list[Any]) -> Verdict:
        _, type, text, frames = reports[0] if reports else ("", "", "", [])
        first, *rest = text.strip().splitlines() or [""]
        lines = [self._line(file, line) for file, line, _ in frames if file.startswith(COURSE)][-1:]
        if how == "skipped":
            why = "your code made an assumption fail or the test skip, which is no pass."
            return Verdict("skipped", why, (*lines, first))
        if assertion:
            if first.endswith(":") or (rest and rest[0].lstrip().startswith("but")):
                first, rest = " ".join(text.split()), []  # as AssertJ and Hamcrest lay it out
            return Verdict("failed", first or "an assertion failed", (*lines, *rest), type)
        refused = type in _REFUSED or "Permission denied" in text
        summary = f"{type}: {first}".removesuffix(": ")
        return Verdict("error", summary, (*lines, *rest), FORBIDDEN if refused else type)

    def _line(self, file: str, number: int) -> str:
        source = self._fitting.originals.get(file.removeprefix(COURSE), "")
        code = "".join(source.split("\n")[number - 1 : number])
        return quote(f"{posixpath.basename(file)}:{number}: {code.strip()}")
