"""Runs a pytest file one test at a time, and shares the check's points among its tests."""

import base64
import os
from collections.abc import Mapping
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any, NamedTuple

from grader.api import Case, CheckKind, Failure, Flag, Node, Student, Trace, quote
from grader.checks.pytest_files.reading import Suite
from grader.checks.pytest_files.tampering import first_reach

_MISTAKES = {
    "failed": "a failed assertion",
    "error": "an exception in a test",
    "skipped": "a test made to skip",
    "missing": "a test that was not collected",
    "broken": "code that stops pytest",
}
_VERDICT = ({"passed", *_MISTAKES}, str, [str], [str])


class Test(NamedTuple):
    name: str  # as pytest has it, after the file
    function: str
    number: int  # among the tests of that function, since a name may hold the student's values
    docstring: str


class Pytest(CheckKind):
    driver = Path(__file__).with_name("driver.py")
    options = ("file", "select", "data", "hidden")
    libraries = ("pytest",)
    needs_role, needs_scratch, shares_points = False, True, True

    def __init__(self, node: Node, role: str, sections: Mapping[str, Any]) -> None:
        super().__init__(node, role, sections)
        self.node, self.hidden = node, node.get("hidden", "false").flag()
        self.tests: list[Test] = []
        if self.hidden and "file" not in node:  # as in a starter's rubric
            return
        suite = Suite(node["file"], node.get("data", []).sequence(), sections["modules"])
        self.files = suite.files
        self.modules = {
            name: (sorted(taken), sorted(suite.members)) for name, taken in suite.modules.items()
        }
        if not (self.modules or role):
            raise node["file"].error(
                "it imports nothing of the student's. Import their module by name."
            )
        self.role = role or self.module_role(next(iter(self.modules)))
        top = os.path.commonpath([path.parent for path in self.files])
        self.test_file = node["file"].path().relative_to(top).as_posix()
        self.sent = {
            path.relative_to(top).as_posix(): base64.b64encode(data).decode()
            for path, data in self.files.items()
        }

    def prepare(self, student: Student) -> None:
        if not self.files:
            return
        try:
            student.start("")
            listed = student.ask(
                "list_tests", self.sent, self.test_file, list(self.modules), expect=object
            )
        except Failure as failure:
            listed = failure.message
        if isinstance(listed, str):
            raise self.node["file"].error(
                f"{self.test_file} does not load: {quote(listed)}. Mend it."
            )
        tests = [Test(*row) for row in listed]
        chosen = set() if "select" in self.node else set(tests)
        for entry in self.node.get("select", []).sequence():
            if not (picked := {test for test in tests if _selects(entry.text(), test)}):
                names = ", ".join(dict.fromkeys(test.function for test in tests))
                raise entry.error(f"no test matches '{entry.text()}'. Choose from: {quote(names)}.")
            chosen |= picked
        self.tests = [test for test in tests if test in chosen]
        if not self.tests:
            raise self.node["file"].error("it has no test to run. Name each function test_...")

    def cases(self, seed: str | None) -> list[Case]:
        if self.hidden and not seed:
            return []
        if not self.files:
            raise self.node.error(
                "its hidden tests are not here. Grade with the instructor's own file."
            )
        return [Case(test.name, test, self.hidden, "test") for test in self.tests]

    def judge(self, case: Case, student: Student, trace: Trace) -> None:
        test: Test = case.data
        trace.title = quote(test.docstring, 200)
        first = trace.purpose == "grade" and test == self.tests[0]
        if first and (reach := first_reach(student.found, self.sent)):
            trace.flags.append(Flag("reaches-into-tests", reach))
        self._load(student)
        label = f"{test.name} ({trace.title.rstrip('.')})" if trace.title else test.name
        try:
            verdict, summary, details, notes = student.ask(
                "run_test", test.function, test.number, expect=_VERDICT
            )
        except Failure as failure:
            raise failure.advised(f"That was in {quote(label)}.", root=failure.cause_key) from None
        finally:
            trace.printed = student.take_printed()
        if verdict == "broken":
            student.close()
        trace.notes += map(quote, notes[:5])
        if verdict != "passed":
            trace.details = "\n".join(quote(line, 160) for line in details[:15])
            raise Failure(f"{quote(label)}: {quote(summary)}", _MISTAKES[verdict])

    def _load(self, student: Student) -> None:
        """Each test file has a child of its own, so that no other can be read from it."""
        identity = self.node["file"].path(), self.hidden
        loaded, run = student.memo.get("pytest", (None, None))
        if (loaded, run) == (identity, student.run):
            return
        if failure := student.memo.get(("does not load", identity)):
            raise failure
        try:
            student.start("")
            # What the child says cannot be trusted once a student's code has run in it.
            if student.memo.get("pytest", (identity,))[0] != identity or student.ask(
                "holds_others", str(identity), expect=bool
            ):
                student.close()
            for role in self.roles:
                student.start(role)
            files = {
                name: student.found.places[self.module_role(name)].file for name in self.modules
            }
            wanted = {name: names for name, (names, _) in self.modules.items()}
            if not student.ask("load_again", files, wanted, expect=bool):
                problem = student.ask(
                    "load", str(identity), self.sent, self.test_file, expect={str, None}
                )
                if problem:
                    student.close()
                    raise Failure(
                        f"The tests cannot be loaded with your code: {quote(problem)}.",
                        "tests that cannot load",
                        fault=True,
                    )
        except Failure as failure:
            student.close()
            student.memo["does not load", identity] = failure
            raise
        student.memo["pytest"] = identity, student.run


def _selects(pattern: str, test: Test) -> bool:
    """A name, a class or a pattern with * picks tests."""
    names = test.name, test.function, *test.function.split("::"), test.name.rpartition("::")[2]
    return any(name == pattern or fnmatchcase(name, pattern) for name in names)
