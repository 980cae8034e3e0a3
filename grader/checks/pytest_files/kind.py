"""Runs a pytest file one test at a time, and shares the check's points among its tests."""

import math
from collections.abc import Collection, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from grader.api import Case, Discovery, Failure, Pardon, Student, Trace, quote
from grader.checks.pytest_files import varying
from grader.checks.pytest_files.reading import PytestReading
from grader.checks.pytest_files.rehearsal import rehearse
from grader.checks.pytest_files.session import can_load_again, collect, run_test
from grader.checks.pytest_files.stripping import without_tests
from grader.checks.suites.kind import (
    MISTAKES,
    VARIATIONS,
    SuiteCheck,
    failure_of,
    label,
    would_be_left_out,
)
from grader.checks.suites.reading import Reading
from grader.checks.suites.rehearsal import Rehearsal, ToRun, Verdict
from grader.checks.suites.suite import Suite, Test

_NO_CREDIT = MISTAKES["wildcard"], MISTAKES["skipped"], MISTAKES["missing"]


class Pytest(SuiteCheck):
    driver = Path(__file__).with_name("driver.py")
    language, usual_tool, libraries = "Python", "pytest", ("pytest",)

    def read(self, course: Any) -> Reading:
        reading = PytestReading(self.node["file"], self.node.get("data", []).sequence(), course)
        if not (self.role or reading.suite()[0].modules):
            raise self.node["file"].error(
                "it imports nothing of the student's. Import their module by name."
            )
        return reading

    def rehearse(
        self,
        suite: Suite,
        files: Mapping[str, bytes],
        found: Discovery,
        student: Student,
        to_run: ToRun,
    ) -> Rehearsal:
        return rehearse(suite, files, found, student, to_run)

    def without_tests(self, source: bytes, functions: Collection[str]) -> tuple[bytes, list[str]]:
        return without_tests(source, functions)

    def harmless_names(self, suite: Suite, seen: Rehearsal, student: Student) -> set[str]:
        names = {test.name for test in seen.tests}
        if not (seen.solved and any("[" in name for name in names)):
            return names
        blind = rehearse(suite, suite.files, Discovery({}), student, lambda _: [])
        return {test.name for test in blind.tests} or names

    def elsewhere(
        self, found: Discovery, libraries: Mapping[str, bytes], seconds: float
    ) -> Mapping[str, bool]:
        from grader.checks.pytest_files.plain import under_plain_pytest  # only `verify` needs it

        given = {path: text.encode() for path, text in self.given.items()}
        return under_plain_pytest(self.suite, given, found, seconds)

    def vary(self, suite: Suite, tests: list[Test], solution: Student) -> dict[str, Any]:
        return varying.make(suite, tests, solution)

    def passes_variations(self, student: Student) -> bool:
        self._load(student, VARIATIONS, for_a_grade=False)
        return varying.passes(self.suite.variations, student)

    def judge_test(self, case: Case, student: Student, trace: Trace) -> None:
        test: Test = case.data
        trace.title = quote(test.docstring, 200)
        self.flag_any_reach(test, student, trace)
        self._load(student, case, for_a_grade=trace.purpose == "grade")
        student.allow(test.timeout, test.least_seconds)
        failure = self._run(test, student, trace)
        if not (failure and failure.fatal):
            student.memo.setdefault((self, case.hidden, "ran"), []).append(test)
        if test.sets_score and not (failure and (failure.fatal or failure.mistake in _NO_CREDIT)):
            failure = _by_its_own_score(test, failure, student, trace)
        if failure and test.hide_errors:
            trace.details = ""
            failure = _saying_only(f"{label(test)}: {quote(test.hide_errors)}", failure)
        if failure:
            raise failure

    def _run(self, test: Test, student: Student, trace: Trace) -> Failure | None:
        try:
            run = run_test(test, student)
        except Failure as fault:
            failure = self.in_test(fault, test)
            # Top-level code that a test runs on purpose is the work itself, and is not stray.
            is_the_work = self.suite.runs_scripts or not self.suite.takes_names
            failure.forgivable = not (is_the_work and would_be_left_out(fault))
            return failure
        finally:
            trace.printed = student.take_printed()
        if run.verdict == "passed":
            return None
        failure = failure_of(test, run, trace)
        if run.verdict == "broken":
            student.close()
            failure.fatal = True
        return self._with_its_cause(failure, run, student.found, loading=False)

    def _load(self, student: Student, case: Case, for_a_grade: bool) -> None:
        """Have the tests collected, unless this process has them. It never has any others.

        If a test has ended the last process, a grade needs what those before it had set up.
        """
        hidden = case.hidden
        found, loaded = student.found, student.memo.get((self, hidden))
        if isinstance(loaded, Failure):
            raise loaded
        if loaded == student.run:
            return
        self.require_work(student)
        try:
            run = collect(self.suite, self.files_for(case), found, student, words=for_a_grade)
            if run.verdict != "passed":
                message = f"The tests cannot be loaded with your code: {quote(run.summary)}."
                failure = Failure(message, "tests that cannot load", fault=True)
                raise self._with_its_cause(failure, run, found, loading=True)
        except Failure as failure:
            failure.forgivable = self.suite.takes_names or not would_be_left_out(failure)
            if for_a_grade or failure.fatal or not can_load_again(student):
                student.close()
            student.memo[self, hidden] = failure
            raise
        student.memo[self, hidden] = student.run
        earlier = student.memo.get((self, hidden, "ran"), [])
        for test in list(earlier) if for_a_grade else ():
            with suppress(Failure):
                student.allow(test.timeout, test.least_seconds)
                run_test(test, student)
            if student.memo[self, hidden] != student.run:
                earlier.remove(test)
                return self._load(student, case, for_a_grade)
        if earlier:
            student.take_printed()
        return None

    def _with_its_cause(
        self, failure: Failure, run: Verdict, found: Discovery, loading: bool
    ) -> Failure:
        """If a module or a name is missing, say why, and what a forgiven copy could do about it."""
        for name in self.modules if run.error == "ModuleNotFoundError" else ():
            why = found.missing.get(self.module_role(name))
            if why and f"'{name.partition('.')[0]}" in run.summary:
                return Failure(why, "missing work", fault=True)
        if not run.lacks:
            return failure
        module, name, near = (quote(word, 100) for word in run.lacks)
        failure = found.why_left_out(name) or failure
        failure.cause = None
        if near:
            note = f"{near} was tested as {name}, because its name is close."
        else:
            note = f"{module} has no {name}, so the tests were loaded without it."
        if near or loading:
            failure.remedy = Pardon("stand in", module, name, near=near, note=note)
        return failure


def _saying_only(message: str, failure: Failure) -> Failure:
    discreet = Failure(message, "a failed test", cause=failure.cause)
    discreet.discreet = True
    discreet.forgivable, discreet.remedy = failure.forgivable, failure.remedy
    return discreet


def _by_its_own_score(
    test: Test, failure: Failure | None, student: Student, trace: Trace
) -> Failure | None:
    """As in gradescope-utils, a score that was set stands, whatever the test did afterwards."""
    score = student.ask("score", *test.key, expect={float, None})
    if score is None or not math.isfinite(score):
        return failure
    trace.earned = score
    if failure or score >= test.weight:
        return failure
    return Failure(f"{label(test)}: it earned {score:g} of {test.weight:g}.", "partial credit")
