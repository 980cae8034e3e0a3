"""Runs a pytest file one test at a time, and shares the check's points among its tests."""

import math
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any

from grader.api import (
    HIDDEN_UNTIL,
    Case,
    CheckKind,
    Discovery,
    Failure,
    Flag,
    Handout,
    Node,
    Pardon,
    Student,
    Trace,
    quote,
)
from grader.checks.pytest_files.preparing import Preparation
from grader.checks.pytest_files.rehearsal import TIMES_THE_SOLUTION
from grader.checks.pytest_files.session import Verdict, collect, run_test
from grader.checks.pytest_files.suite import LISTING, Suite, Test, read_listing
from grader.checks.pytest_files.tampering import first_reach

_MISTAKES = {
    "failed": "a failed assertion",
    "error": "an exception in a test",
    "skipped": "a test made to skip",
    "missing": "a test that was not collected",
    "broken": "code that stops pytest",
    "wildcard": "a value that equals anything",
}
_VISIBILITIES = "hidden", "after_due_date", "after_published", "visible"


class Pytest(CheckKind):
    driver = Path(__file__).with_name("driver.py")
    options = ("file", "select", "data", "hidden", "visibility", "listing")
    libraries = ("pytest",)
    needs_role, needs_scratch, real_files, shares_points = False, True, True, True

    def __init__(self, node: Node, role: str, sections: Mapping[str, Any]) -> None:
        super().__init__(node, role, sections)
        self.node, self.hidden = node, node.get("hidden", "false").flag()
        self._given = {path: text.encode() for path, text in sections["modules"].given.items()}
        self._preparation: Preparation | None = None
        visibility = node.get("visibility", HIDDEN_UNTIL).choice(_VISIBILITIES)
        if "visibility" in node and not self.hidden:
            raise node["visibility"].error("this is for a hidden check. Add `hidden: true`.")
        if "listing" in node:
            suite = self.suite = read_listing(node["listing"])
            folder = node["listing"].path().parent
            self.files = {folder / path: data for path, data in suite.written(True).items()}
        elif self.hidden and "file" not in node:  # as in a starter's rubric
            suite = self.suite = Suite("", {}, {})
        else:
            self._preparation = Preparation(node, sections["modules"], visibility * self.hidden)
            suite, self.files = self._preparation.suite, self._preparation.reading.files
            if not (suite.modules or role):
                raise node["file"].error(
                    "it imports nothing of the student's. Import their module by name."
                )
        self.prepared = not self._preparation
        self.modules, self.starts_processes = suite.modules, suite.starts_processes
        self.role = role or next(map(self.module_role, self.modules), "")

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

    def settled(self) -> Iterator[str]:
        tests = [test._replace(least_seconds=0) for test in self.suite.tests]  # which is measured
        yield repr((self.suite.file, self.suite.home, tests, self.suite.public_files))

    def handed_out(self, hidden: bool) -> Handout:
        suite, preparation = self.suite, self._preparation
        if preparation and not hidden:
            if preparation.not_for_students:
                raise self.node["file"].error(preparation.not_for_students)
            suite = preparation.finished(for_students=True)
        return Handout(suite.written(hidden), {"listing": LISTING}, drops=("select",))

    def elsewhere(self, found: Discovery, seconds: float) -> Mapping[str, bool]:
        from grader.checks.pytest_files.plain import under_plain_pytest  # only `verify` needs it

        return under_plain_pytest(self.suite, self._given, found, seconds)

    def cases(self, seed: str | None) -> list[Case]:
        if seed and not self.suite.tests:
            raise self.node.error(
                "its hidden tests are not here. Grade with the instructor's own file."
            )
        tests = [test for test in self.suite.tests if seed or not test.visibility]
        # If the public tests alone have no weight, `check` can only count them.
        weighs = any(test.weight for test in tests)
        return [
            Case(
                test.name,
                test,
                hidden=bool(test.visibility),
                sort="test",
                weight=test.weight if weighs else 1,
                timeout=test.timeout,
                visibility=test.visibility,
            )
            for test in tests
        ]

    def judge(self, case: Case, student: Student, trace: Trace) -> None:
        test: Test = case.data
        trace.title = quote(test.docstring, 200)
        if trace.purpose == "grade" and test == self.suite.tests[0]:
            reach = first_reach(student.found, self.suite.file)
            trace.flags += [Flag("reaches-into-tests", reach)] if reach else []
        self._load(student, case.hidden, again=trace.purpose == "grade")
        student.allow(test.timeout, test.least_seconds)
        label = quote(f"{test.name} ({trace.title.rstrip('.')})" if trace.title else test.name)
        failure = self._run(test, label, student, trace)
        if not (failure and failure.fatal):
            student.memo.setdefault((self, case.hidden, "ran"), []).append(test)
        if test.sets_score and not (failure and (failure.fatal or failure.mistake in _NO_CREDIT)):
            failure = _by_its_own_score(test, label, failure, student, trace)
        if failure and test.hide_errors:
            trace.details = ""
            failure = _saying_only(f"{label}: {quote(test.hide_errors)}", failure)
        if failure:
            raise failure

    def _run(self, test: Test, label: str, student: Student, trace: Trace) -> Failure | None:
        try:
            run = run_test(test, student)
        except Failure as fault:
            advice = f"That was in {label}."
            if test.least_seconds and fault.cause and fault.cause.kind in ("cpu", "wall"):
                advice += (
                    f" That test is slow, so the limit rose to {TIMES_THE_SOLUTION} times what the "
                    "model solution takes, where that is more."
                )
            failure = fault.advised(advice, root=fault.cause_key)
            # Top-level code that a test runs on purpose is the work itself, and is not stray.
            is_the_work = self.suite.runs_scripts or not self.suite.takes_names
            failure.forgivable = not (is_the_work and _would_be_left_out(fault))
            return failure
        finally:
            trace.printed = student.take_printed()
        if run.verdict == "passed":
            return None
        trace.details = "\n".join(quote(line, 160) for line in run.details[:15])
        failure = Failure(f"{label}: {quote(run.summary)}", _MISTAKES[run.verdict])
        if run.verdict == "broken":
            student.close()
            failure.fatal = True
        return self._with_its_cause(failure, run, student.found, loading=False)

    def _load(self, student: Student, hidden: bool, again: bool) -> None:
        """Have the tests collected, unless this process has them. It never has any others.

        If a test has ended the last process, those before it are run `again`, for what they set up.
        """
        found, loaded = student.found, student.memo.get((self, hidden))
        if isinstance(loaded, Failure):
            raise loaded
        if loaded == student.run:
            return
        if found.missing.keys() >= set(self.roles):
            student.start(self.role)  # which says what is missing
        files = self.suite.files if hidden else self.suite.public_files
        try:
            if (run := collect(self.suite, files, found, student)).verdict != "passed":
                message = f"The tests cannot be loaded with your code: {quote(run.summary)}."
                failure = Failure(message, "tests that cannot load", fault=True)
                raise self._with_its_cause(failure, run, found, loading=True)
        except Failure as failure:
            failure.forgivable = self.suite.takes_names or not _would_be_left_out(failure)
            student.close()
            student.memo[self, hidden] = failure
            raise
        student.memo[self, hidden] = student.run
        earlier = student.memo.get((self, hidden, "ran"), [])
        for test in list(earlier) if again else ():
            with suppress(Failure):
                student.allow(test.timeout, test.least_seconds)
                run_test(test, student)
            if student.memo[self, hidden] != student.run:
                earlier.remove(test)
                return self._load(student, hidden, again)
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


_NO_CREDIT = _MISTAKES["wildcard"], _MISTAKES["skipped"], _MISTAKES["missing"]


def _would_be_left_out(failure: Failure) -> bool:
    """Return whether to forgive it would be to take a top-level statement away."""
    lesser = failure.cause and (
        failure.raised("ModuleNotFoundError") or failure.cause.kind == "wall"
    )
    return failure.stops_loading and not lesser


def _saying_only(message: str, failure: Failure) -> Failure:
    discreet = Failure(message, "a failed test", cause=failure.cause)
    discreet.discreet = True
    discreet.forgivable, discreet.remedy = failure.forgivable, failure.remedy
    return discreet


def _by_its_own_score(
    test: Test, label: str, failure: Failure | None, student: Student, trace: Trace
) -> Failure | None:
    """As in gradescope-utils, a score that was set stands, whatever the test did afterwards."""
    score = student.ask("score", *test.key, expect={float, None})
    if score is None or not math.isfinite(score):
        return failure
    trace.earned = score
    if failure or score >= test.weight:
        return failure
    return Failure(f"{label}: it earned {score:g} of {test.weight:g}.", "partial credit")
