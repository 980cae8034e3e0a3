"""A check whose tests are listed beforehand, and share its points."""

import json
from abc import abstractmethod
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from functools import cached_property
from typing import Any, ClassVar

from grader.api import (
    HIDDEN_UNTIL,
    Case,
    CheckKind,
    Discovery,
    Failure,
    Flag,
    Handout,
    Node,
    Student,
    Trace,
    quote,
)
from grader.checks.suites.marks import VISIBILITIES
from grader.checks.suites.preparing import Preparation
from grader.checks.suites.reading import Reading
from grader.checks.suites.rehearsal import TIMES_THE_SOLUTION, Rehearsal, ToRun, Verdict
from grader.checks.suites.suite import LISTING, Suite, Test, read_listing

MISTAKES = {
    "failed": "a failed assertion",
    "error": "an exception in a test",
    "skipped": "a test made to skip",
    "missing": "a test that was not collected",
    "broken": "code that stops pytest",
    "wildcard": "a value that equals anything",
}
COMMON_OPTIONS = "select", "data", "hidden", "visibility", "listing"
VARIATIONS = Case("variations", hidden=True, weight=0)


class SuiteCheck(CheckKind):
    needs_role, needs_scratch, real_files, scores_each_case = False, True, True, True
    options: ClassVar[tuple[str, ...]] = ("file", *COMMON_OPTIONS)  # the first has the tests
    language: ClassVar[str] = ""  # the title of the only one that it can judge
    sort: ClassVar[str] = "test"  # what one of them is called

    def __init__(self, node: Node, role: str, sections: Mapping[str, Any]) -> None:
        super().__init__(node, role, sections)
        course = sections["modules"]
        if self.language not in ("", course.language.title):
            raise node["kind"].error(
                f"this kind cannot judge work in {course.language.title.lower()}. Use another, or "
                f"put `language: {self.language.lower()}` at the top of the file."
            )
        self.node, self.hidden = node, node.get("hidden", "false").flag()
        self.given: Mapping[str, str] = course.given
        self._seeks_repairs: bool = course.seeks_repairs
        self.visibility = node.get("visibility", HIDDEN_UNTIL).choice(VISIBILITIES)
        self._preparation: Preparation | None = None
        if "listing" in node:
            suite = self.suite = read_listing(node["listing"])
            folder = node["listing"].path().parent
            self.files = {folder / path: data for path, data in suite.written(True).items()}
        elif self.hidden and self.options[0] not in node:  # as in a starter's rubric
            suite = self.suite = Suite("", {}, {})
        else:
            reading = self.read(course)
            self._preparation = Preparation(
                node, reading, self, self.visibility if self.hidden else ""
            )
            suite, self.files = self._preparation.suite, reading.files
        if "visibility" in node and not self.hidden and suite.file:
            raise node["visibility"].error("this is for a hidden check. Add `hidden: true`.")
        self.prepared = not self._preparation
        self.modules, self.starts_processes = suite.modules, suite.starts_processes
        self.libraries = (*self.libraries, *suite.libraries)
        self.role = role or next(map(self.module_role, self.modules), "")

    @abstractmethod
    def read(self, course: Any) -> Reading:
        """Return what the text of the tests shows. `course` is the section `modules`."""

    @abstractmethod
    def rehearse(
        self,
        suite: Suite,
        files: Mapping[str, bytes],
        found: Discovery,
        student: Student,
        to_run: ToRun,
    ) -> Rehearsal:
        """This and the next three are as in `Framework`."""

    def without_tests(self, source: bytes, functions: Collection[str]) -> tuple[bytes, list[str]]:
        return source, []

    def names_of(self, test: Test, suite: Suite) -> list[str]:
        return [test.name, test.function, *test.function.split("::"), test.name.rpartition("::")[2]]

    def harmless_names(self, suite: Suite, seen: Rehearsal, student: Student) -> set[str]:
        return {test.name for test in seen.tests}

    @abstractmethod
    def vary(self, suite: Suite, tests: list[Test], solution: Student) -> dict[str, Any]:
        """Return variations of these tests with the solution's answers, as JSON, or {}."""

    @abstractmethod
    def judge_test(self, case: Case, student: Student, trace: Trace) -> None:
        """Do as `judge` does, with one of the tests."""

    @abstractmethod
    def passes_variations(self, student: Student) -> bool:
        """Return whether the work answers them as the solution does. It may raise Failure."""

    def judge(self, case: Case, student: Student, trace: Trace) -> None:
        if case != VARIATIONS:
            self.judge_test(case, student, trace)
        elif not self.passes_variations(student):
            raise Failure(f"It is wrong on a variation of a {self.sort}.")

    @cached_property
    def suite(self) -> Suite:
        """The tests, once every check has been prepared."""
        assert self._preparation
        return self._preparation.finished(for_students=False)

    def prepare(self, student: Student) -> None:
        assert self._preparation
        self._preparation.prepare(student)
        self.warnings = self._preparation.warnings
        self.hidden = all(test.visibility for test in self._preparation.suite.tests)
        suite = self._preparation.suite
        quick = [test for test in self._preparation.passed if not test.least_seconds]
        if self._seeks_repairs and quick:
            with suppress(Exception):  # grading goes on without them, whatever has gone wrong
                suite.variations = self.vary(suite, quick, student)

    def settled(self) -> Iterator[str]:
        suite = self.suite
        tests = [test._replace(least_seconds=0) for test in suite.tests]  # which is measured
        yield repr((suite.file, suite.home, tests, suite.public_files))
        yield repr((suite.specs, suite.signatures))
        if suite.variations:
            yield json.dumps(suite.variations)

    def handed_out(self, hidden: bool) -> Handout:
        suite, preparation = self.suite, self._preparation
        if preparation and not hidden:
            if preparation.not_for_students:
                raise preparation.reading.node.error(preparation.not_for_students)
            suite = preparation.finished(for_students=True)
        drops = tuple(option for option in self.options if option not in ("hidden", "listing"))
        return Handout(suite.written(hidden), {"listing": LISTING}, drops)

    def cases(self, seed: str | None) -> list[Case]:
        if seed and not self.suite.tests:
            raise self.node.error(
                f"its hidden {self.sort}s are not here. Grade with the instructor's own file."
            )
        tests = [test for test in self.suite.tests if seed or not test.visibility]
        # If the public tests alone have no weight, `check` can only count them.
        weighs = any(test.weight for test in tests)
        return [
            Case(
                test.name,
                test,
                hidden=bool(test.visibility),
                sort=self.sort,
                weight=test.weight if weighs else 1,
                timeout=test.timeout,
                visibility=test.visibility,
            )
            for test in tests
        ]

    def fresh_cases(self, seed: str) -> list[Case]:
        return [VARIATIONS] if self.suite.variations else []

    def files_for(self, case: Case) -> dict[str, bytes]:
        """Return the course's files that are there when it is run."""
        suite = self.suite  # a listing with no hidden tests has only public files
        return suite.files if case.hidden and suite.files else suite.public_files

    def require_work(self, student: Student) -> None:
        """Fail with what is missing, if all is. Tests that use none of it earn nothing then."""
        if self.roles and student.found.missing.keys() >= set(self.roles):
            student.start(self.role)

    def flag_any_reach(self, test: Test, student: Student, trace: Trace) -> None:
        """At the first test, look for code that could fake a pass."""
        first = trace.purpose == "grade" and test == self.suite.tests[0]
        if first and (at := student.reach_into_tests(self.suite.file)):
            where, code = student.found.where(*at), student.found.line(*at)
            trace.flags.append(
                Flag("reaches-into-tests", f"{where} can reach into the tests: `{code}`")
            )

    def in_test(self, fault: Failure, test: Test) -> Failure:
        """Return a fault of the work, with the test in which it came."""
        advice = f"That was in {label(test)}."
        if test.least_seconds and fault.cause and fault.cause.kind in ("cpu", "wall"):
            advice += (
                f" That {self.sort} is slow, so the limit rose to {TIMES_THE_SOLUTION} times what "
                "the model solution takes, where that is more."
            )
        return fault.advised(advice, root=fault.cause_key)


def label(test: Test) -> str:
    """Return what a message calls a test."""
    title = quote(test.docstring, 200).rstrip(".")
    return quote(f"{test.name} ({title})" if title else test.name)


def failure_of(test: Test, run: Verdict, trace: Trace) -> Failure:
    """Return the failure of a test that has itself found the work wrong."""
    trace.details = "\n".join(quote(line, 160) for line in run.details[:15])
    return Failure(f"{label(test)}: {quote(run.summary)}", MISTAKES[run.verdict])


def would_be_left_out(failure: Failure) -> bool:
    """Return whether to forgive it would be to take a top-level statement away."""
    waited = failure.cause and failure.cause.kind == "wall"
    return failure.stops_loading and not (waited or failure.raised("ModuleNotFoundError"))
