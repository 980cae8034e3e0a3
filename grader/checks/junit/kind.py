"""Runs a JUnit file in one go, and shares the check's points among its tests.

The rest of this folder is imported only for a Java assignment.
"""

from __future__ import annotations

from collections.abc import Collection, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from grader.api import Case, Discovery, Failure, Pardon, Student, Trace, quote
from grader.checks.suites.kind import VARIATIONS, SuiteCheck, failure_of
from grader.checks.suites.reading import Reading
from grader.checks.suites.rehearsal import Rehearsal, ToRun, Verdict
from grader.checks.suites.suite import Suite, Test

if TYPE_CHECKING:
    from grader.checks.junit.session import Ending

_LENIENCE = Pardon(
    "stand in",
    note="Some of the tests do not compile with your code. The others were run without them.",
)


class JUnit(SuiteCheck):
    language, usual_tool = "Java", "JUnit"

    def driver_for(self, language: str) -> Path | None:
        from grader.checks.junit.reading import JUNIT_4, JUNIT_5

        if not self.libraries:  # a hidden check in a starter, which runs nothing
            return None
        version = {JUNIT_4: 4, JUNIT_5: 5}[self.libraries[0]]
        return Path(__file__).with_name(f"JUnit{version}Driver.java")

    def read(self, course: Any) -> Reading:
        from grader.checks.junit.reading import JUnitReading

        self._starter = course.files()
        return JUnitReading(self.node["file"], self.node.get("data", []).sequence(), course)

    def rehearse(
        self,
        suite: Suite,
        files: Mapping[str, bytes],
        found: Discovery,
        student: Student,
        to_run: ToRun,
    ) -> Rehearsal:
        from grader.checks.junit.rehearsal import rehearse

        return rehearse(suite, files, self._starter, student, to_run)

    def without_tests(self, source: bytes, functions: Collection[str]) -> tuple[bytes, list[str]]:
        from grader.checks.junit.stripping import without_tests

        return without_tests(source, functions), []

    def names_of(self, test: Test, suite: Suite) -> list[str]:
        main = Path(suite.file).stem
        own = [test.name, test.function, *test.function.split("."), test.name.rpartition(".")[2]]
        return [*own, main, f"{main}.{test.function}", f"{main}#{test.function}"]

    def elsewhere(
        self, found: Discovery, libraries: Mapping[str, bytes], seconds: float
    ) -> Mapping[str, bool]:
        from grader.checks.junit.plain import under_plain_junit

        driver = self.driver_for("java")
        assert driver
        return under_plain_junit(self.suite, driver, self.given, found, libraries, seconds)

    def vary(self, suite: Suite, tests: list[Test], solution: Student) -> dict[str, Any]:
        from grader.checks.junit.varying import make

        return make(suite, tests, solution)

    def passes_variations(self, student: Student) -> bool:
        from grader.checks.junit.varying import passes

        return passes(self.suite, self.files_for(VARIATIONS), student)

    def judge_test(self, case: Case, student: Student, trace: Trace) -> None:
        test: Test = case.data
        trace.title = quote(test.docstring, 200)
        self.require_work(student)
        # The first test that a search asks for stops most edits, so it is run by itself.
        alone = trace.purpose == "record" or (trace.purpose == "verdict" and not student.memo)
        key = self, test.name if alone else case.hidden
        if key not in student.memo:
            student.memo[key] = self._run(case, student, alone)
        self.flag_any_reach(test, student, trace)
        if isinstance(endings := student.memo[key], Failure):
            raise endings
        ending: Ending = endings[test.name]
        trace.printed = ending.printed
        if ending.failure:
            raise self.in_test(ending.failure, test)
        if ending.verdict.verdict != "passed":
            raise failure_of(test, ending.verdict, trace)

    def _run(self, case: Case, student: Student, alone: bool) -> dict[str, Ending] | Failure:
        """Return how this test went, or else each that is as public or as hidden as it is."""
        from grader.checks.junit.fitting import Fitting
        from grader.checks.junit.session import Ending, Session

        suite, lenient = self.suite, _LENIENCE in student.found.pardons
        fitting = Fitting(suite, self.files_for(case), student)
        fitting.drop_timeouts()
        if failure := fitting.compile(lenient):
            failure.remedy = _LENIENCE
            return failure
        alike = (test for test in suite.tests if bool(test.visibility) == case.hidden)
        tests = {suite.specs[test.name]: test for test in ([case.data] if alone else alike)}
        session = Session(suite, self.files_for(case), fitting, student)
        session.run(
            list(tests), lambda at: student.allow(tests[at].timeout, tests[at].least_seconds)
        )
        missing = Verdict("missing", "JUnit did not find this test with your code loaded.")
        return {
            test.name: session.ending_of(address)
            or Ending(missing, fitting.why_gone(test.function))
            for address, test in tests.items()
        }
