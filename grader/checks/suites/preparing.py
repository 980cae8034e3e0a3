"""Decides which of a file's tests a check has, and which files its public tests are given."""

import posixpath
import re
from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace
from fnmatch import fnmatchcase
from typing import Protocol

from grader.api import Discovery, Node, Student, quote
from grader.checks.suites.reading import Reading
from grader.checks.suites.rehearsal import Rehearsal, ToRun
from grader.checks.suites.suite import Key, Suite, Test


class Framework(Protocol):
    """What differs between the kinds."""

    def rehearse(
        self,
        suite: Suite,
        files: Mapping[str, bytes],
        found: Discovery,
        student: Student,
        to_run: ToRun,
    ) -> Rehearsal:
        """List the tests, with these files there, and run those that are then chosen."""

    def without_tests(self, source: bytes, functions: Collection[str]) -> tuple[bytes, list[str]]:
        """Return a file without these, and the keys that only they use of tables that stay."""

    def names_of(self, test: Test, suite: Suite) -> list[str]:
        """Return all by which `select` can pick it: its own name, its function's or a class's."""

    def harmless_names(self, suite: Suite, seen: Rehearsal, student: Student) -> set[str]:
        """Return the names of tests that show nothing of what the solution gives."""


class Preparation:
    """Student code can read whatever its tests can, so public tests get only what they need."""

    def __init__(
        self, node: Node, reading: Reading, framework: Framework, hidden_until: str
    ) -> None:
        """`hidden_until` is the visibility of a check that is hidden, and "" for a public one."""
        self._node, self.reading, self._framework = node, reading, framework
        self._course, self._hidden_until = reading.course, hidden_until
        self.suite, self._origins = self.reading.suite()
        self.suite.has_set_times = self._course.has_set_times
        self.not_for_students = ""  # why it cannot be handed out
        self.warnings: list[str] = []
        self.passed: list[Test] = []  # by the solution
        self._needed: set[str] = set()  # by the public tests, even if hidden ones read them too
        self._handed_out: set[str] = set()  # those, and files that they probably need

    def prepare(self, student: Student) -> None:
        """List the tests, and see what they read."""
        seen, found = self._first_rehearsal(student)
        suite = self.suite
        suite.tests, named = self._counted(seen, student), {t.key: t.name for t in seen.tests}
        suite.specs = {t.name: seen.specs[named[t.key]] for t in suite.tests if seen.specs}
        passed = (t for t in suite.tests if seen.outcome[1].get(t.key) == "passed")
        self.passed = list(passed) if seen.solved else []
        failed = [t.name for t in suite.tests if seen.outcome[1].get(t.key) in ("failed", "error")]
        if failed and seen.solved:
            said = seen.verdicts[next(t.key for t in suite.tests if t.name == failed[0])].summary
            self.warnings.append(
                f"Even the solution fails {len(failed)} of {self._what}, such as "
                f"{quote(failed[0])}: {quote(said)} Run `maze-grader verify`."
            )
        hidden = {test.key for test in (*seen.tests, *suite.tests) if test.visibility}
        if hidden:
            reads = seen.opened | self._named_in(suite.files, suite.files)
            reads |= set(suite.files) if seen.may_open_more else set()
            self._course.hidden_reads.update(self._origins[p] for p in reads & set(suite.files))
        others: set[Key] = set()  # that any check of the same file hides
        if suite.file:
            others = self._course.hidden_tests.setdefault(self.reading.node.path(), others)
            others |= hidden
        if public := [test for test in suite.tests if not test.visibility]:
            suite.public_files = dict(suite.files)
            if secret := others - {test.key for test in public}:
                seen = self._strip(secret, public, found, student) or seen
            elif hidden and suite.files:  # to see what the public ones open by themselves
                seen = self._rehearse(suite.files, public, found, student)
            self._narrow(seen, public, found, student)
        if self.not_for_students:
            self.warnings.append(
                f"Students' code could read what is hidden: {self.not_for_students}"
            )

    @property
    def _what(self) -> str:
        return f"the tests in {self.suite.file}" if self.suite.file else "the cases"

    def finished(self, for_students: bool) -> Suite:
        """Return the suite, once every check has been prepared."""
        allowed = self._handed_out if for_students else set(self.suite.public_files)
        allowed = self._needed | (allowed - self._secret())
        files = {path: data for path, data in self.suite.public_files.items() if path in allowed}
        return replace(self.suite, public_files=files)

    def _first_rehearsal(self, student: Student) -> tuple[Rehearsal, Discovery]:
        first = None
        for found in [student.found, Discovery({})][: 1 + bool(student.found.files)]:
            seen = self._framework.rehearse(
                self.suite, self.suite.files, found, student, self._to_run
            )
            moved = self.suite.from_the_tests_folder() if seen.lacks_a_file else None
            if moved:
                there = self._framework.rehearse(moved, moved.files, found, student, self._to_run)
                if there.loading.verdict == "passed" and not there.lacks_a_file:
                    self._origins = dict(zip(moved.files, self._origins.values(), strict=True))
                    self.suite, seen = moved, there
            if problem := seen.what_is_not_allowed(self.suite) or seen.problem:
                raise self.reading.node.error(
                    f"{self.suite.file}: {problem.rstrip('.')}.".lstrip(": ")
                )
            if seen.loading.verdict == "passed":
                return seen, found
            first = first or seen.loading
        assert first
        problem = " ".join([*first.details[:1], first.summary])
        raise self.reading.node.error(
            f"{self.suite.file} does not load: {quote(problem)}. Mend it."
        )

    def _to_run(self, seen: Rehearsal) -> list[Test]:
        """A stand-in shows nothing but which files are opened."""
        has_data = any(not path.endswith(self._course.language.suffix) for path in self.suite.files)
        unopened = not seen.opened.issuperset(self.suite.files)
        return self._selected(seen.tests) if seen.solved or has_data or unopened else []

    def _selected(self, tests: list[Test]) -> list[Test]:
        chosen = set() if "select" in self._node else set(tests)
        for entry in self._node.get("select", []).sequence():
            if not (picked := {test for test in tests if self._selects(entry.text(), test)}):
                names = ", ".join(dict.fromkeys(test.function for test in tests))
                raise entry.error(f"no test matches '{entry.text()}'. Choose from: {quote(names)}.")
            chosen |= picked
        return [test for test in tests if test in chosen]

    def _selects(self, pattern: str, test: Test) -> bool:
        names = self._framework.names_of(test, self.suite)
        return any(name == pattern or fnmatchcase(name, pattern) for name in names)

    def _counted(self, seen: Rehearsal, student: Student) -> list[Test]:
        """Return the check's tests, less those that skip themselves even for the solution."""
        verdicts = seen.outcome[1] if seen.solved else {}
        names = self._framework.harmless_names(self.suite, seen, student)
        tests = [
            test._replace(
                name=test.name if test.name in names else f"{test.function}[{test.number + 1}]",
                visibility=test.visibility or self._hidden_until,
                allows_wildcards=verdicts.get(test.key) == "wildcard",
                least_seconds=seen.least_seconds.get(test.key, 0),
            )
            for test in self._selected(seen.tests)
            if verdicts.get(test.key) != "skipped"
        ]
        if not tests:
            raise self.reading.node.error(
                "it has no test to run. Name each function test_..., or in Java mark it @Test."
            )
        if not any(test.weight for test in tests) and self._node["points"].number():
            raise self.reading.node.error("none of these tests has any weight. Give them some.")
        return tests

    def _rehearse(
        self, files: Mapping[str, bytes], tests: list[Test], found: Discovery, student: Student
    ) -> Rehearsal:
        keys = {test.key for test in tests}

        def chosen(seen: Rehearsal) -> list[Test]:
            return [test for test in seen.tests if test.key in keys]

        return self._framework.rehearse(self.suite, files, found, student, chosen)

    def _strip(
        self, secret: set[Key], public: list[Test], found: Discovery, student: Student
    ) -> Rehearsal | None:
        """Take the hidden tests out of the public file, and return the rehearsal of the rest."""
        suite, functions = self.suite, {function for function, _ in secret}
        shared = functions & {test.function for test in public}
        rest, entries = self._framework.without_tests(suite.files[suite.file], functions - shared)
        files = suite.files | {suite.file: rest}
        if entries:
            self.not_for_students = (
                f"{suite.file} has the entry {entries[0]!r}, which only hidden tests use, in a "
                "table that public tests need. Give it a variable of its own."
            )
        seen = self._rehearse(files, public, found, student)
        left = {test.key for test in seen.tests}
        works = left.issuperset(test.key for test in public)
        if stuck := sorted(secret & left if works else secret):
            self.not_for_students = (
                f"{suite.file} has public tests, and {stuck[0][0]}, which is hidden but cannot be "
                "taken out of it. Move the hidden tests to a file of their own."
            )
        suite.public_files = files if works else suite.public_files
        return seen if works else None

    def _narrow(
        self, seen: Rehearsal, public: list[Test], found: Discovery, student: Student
    ) -> None:
        """Keep the fewest files with which the solution fares the same."""
        suite, files, data = self.suite, self.suite.public_files, self.reading.named_in_data
        declared = {p for p in files if data & set(self._origins[p].parents)}
        self._needed = {p for p in files if p in seen.opened or self._origins[p] in data}
        self._needed |= files.keys() & {suite.file}
        used = {path: files[path] for path in self._needed}
        least = self._needed | declared
        named = self._handed_out = least | self._named_in(used, files)
        if not seen.solved or {"failed", "error"} & set(seen.outcome[1].values()):
            # Right work may open more, so it is graded with all that is not secret.
            self._needed |= self._named_in({p: files[p] for p in files if p == suite.file}, files)
            return
        # A file may be used without being opened, and even one that hidden tests read.
        secret = self._secret() - self._needed
        choices = [least, named, set(files)]
        for paths in [*(paths - secret for paths in choices), *choices]:
            fewer = {path: files[path] for path in files if path in paths}
            if fewer == files:
                break
            again = self._rehearse(fewer, public, found, student)
            if all(again.outcome[1].get(t.key) == seen.outcome[1].get(t.key) for t in public):
                break
        if unseen := sorted(paths & secret):
            self.not_for_students = (
                f"{self._what} that are public need some of the files that hidden ones read, "
                f"such as {unseen[0]}, but it cannot be told which. List each in `data`."
            )
        self._needed |= paths & secret
        self._handed_out, suite.public_files = paths, fewer

    def _secret(self) -> set[str]:
        return {p for p, path in self._origins.items() if path in self._course.hidden_reads}

    def _named_in(self, code: dict[str, bytes], paths: Iterable[str]) -> set[str]:
        """Return the files whose own names are in strings of that code."""
        text = b"\n".join(
            code[path] for path in code if path.endswith(self._course.language.suffix)
        )
        names = {path: re.escape(posixpath.basename(path).encode()) for path in paths}
        return {
            path for path, name in names.items() if re.search(rb"""["'/ ]%s["' ]""" % name, text)
        }
