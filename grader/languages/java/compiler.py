"""Talks to the one confined compiler that serves a whole class."""

import base64
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

from grader.languages.java.archive import with_archive
from grader.languages.java.class_files import seeded
from grader.languages.java.jars import classes_in
from grader.languages.java.jdk import jvm_policy
from grader.languages.java.project import full_name
from grader.languages.java.syntax import outline
from grader.model.assignment import Assignment
from grader.model.code import CompileError
from grader.model.errors import UsageError
from grader.model.faults import OVERRUNS, Fault, GraderFault
from grader.model.wire import encode_request
from grader.sandbox.connection import Connection
from grader.sandbox.launch import Sandbox
from grader.sandbox.watchdog import Allowance

_HEAP_MB = 512
_CPU_SECONDS = 20  # for one build, which takes a fraction of one
_SAMPLE = """import java.util.*;
@SuppressWarnings("all") class Sample<T extends Comparable<T>> implements Runnable {
    enum Way { ONE } record Pair(int a) {} static final String TEXT = "a" + 1;
    @Override public void run() {
        List<String> all = new ArrayList<>();
        try { for (var one : all) all.forEach(s -> System.out.println(s + one.charAt(0))); }
        catch (RuntimeException e) { switch (Way.ONE) { case ONE -> all.sort(String::compareTo); } }
    }
}"""  # which has the compiler load most of itself
_Pairs = tuple[tuple[str, str], ...]
Classes = dict[str, tuple[str, str]]  # by name: the file that it came from, and its code in base64


class Build(NamedTuple):
    classes: Classes
    errors: list[CompileError]


class Compiler:
    def __init__(self, assignment: Assignment, drivers: Sequence[str]) -> None:
        self.drivers, self._given = drivers, assignment.given
        # It runs no student code, so it needs no consent where it cannot be confined.
        policy = jvm_policy("mazegrader.Compiler", assignment.libraries, _HEAP_MB)
        self._sandbox = Sandbox(with_archive(policy, _SAMPLE, _warming_up), True)
        self.library_classes = classes_in(assignment.libraries.values())
        self._connection: Connection | None = None
        self._with_driver: dict[int, Classes] = {}
        self._recent = lru_cache(maxsize=4)(self._build)  # an explanation asks again and again

    @cached_property
    def given(self) -> Classes:
        """The classes of the given packages."""
        classes, errors = self._compile(self._given, {}) if self._given else Build({}, [])
        if errors:
            problem = f"{errors[0].file}:{errors[0].line}: {errors[0].text}"
            raise UsageError(f"The given package does not compile. {problem}. Mend it.")
        return {name: ("<given>", code) for name, (_, code) in classes.items()}

    def driver_class(self, driver: int) -> str:
        """Return the name of the class whose methods a check calls."""
        found = outline(self.drivers[driver])
        return full_name(found.package, found.types[0].name)

    def ours(self, driver: int) -> Classes:
        """Return the classes of the given packages and of one driver."""
        if driver not in self._with_driver:
            classes, errors = self._compile({"<driver>": self.drivers[driver]}, self.given)
            if errors:
                line, text = errors[0].line, errors[0].text
                raise GraderFault(f"a check's driver does not compile, on line {line}: {text}")
            self._with_driver[driver] = self.given | classes
        return self._with_driver[driver]

    def build(
        self, roots: list[str], sources: Mapping[str, str], files: Mapping[str, str], driver: int
    ) -> Build:
        """Compile the root files, and those of `files` (by class) that they use."""
        return self._recent(tuple(roots), tuple(sources.items()), tuple(files.items()), driver)

    def _build(self, roots: tuple[str, ...], sources: _Pairs, files: _Pairs, driver: int) -> Build:
        answer = self._for_student("compile", list(roots), dict(sources), dict(files), driver)
        classes = {
            name: (file, base64.b64encode(seeded(base64.b64decode(code))).decode())
            for name, (file, code) in answer["classes"].items()
        }
        return Build(classes, [CompileError(*error) for error in answer["errors"]])

    def survey(
        self, roots: list[str], sources: Mapping[str, str], files: Mapping[str, str], driver: int
    ) -> tuple[list[Any], list[CompileError]]:
        """Return what each name in the root files stands for, as far as their errors allow."""
        answer = self._for_student("survey", roots, sources, files, driver)
        return answer["uses"], [CompileError(*error) for error in answer["errors"]]

    def _for_student(
        self,
        operation: str,
        roots: list[str],
        sources: Mapping[str, str],
        files: Mapping[str, str],
        driver: int,
    ) -> Any:
        ours = {name: pair for name, pair in self.ours(driver).items() if name not in files}
        try:
            return self._ask(operation, roots, sources, files, ours)
        except Fault as fault:
            if fault.kind not in (*OVERRUNS, "garbled"):
                raise GraderFault("the Java compiler ended without an answer") from None
            error = "", 0, 0, "", "it is too much for the compiler"
            return {"classes": {}, "uses": [], "errors": [error]}

    def close(self) -> None:
        if self._connection:
            self._connection.close()
        self._sandbox.close()

    def _compile(self, sources: Mapping[str, str], ours: Classes) -> Build:
        """Compile files that are no student's."""
        try:
            answer = self._ask("compile", list(sources), sources, {}, ours)
        except Fault as fault:
            raise GraderFault(f"the Java compiler does not start ({fault.kind})") from None
        return Build(answer["classes"], [CompileError(*error) for error in answer["errors"]])

    def _ask(
        self,
        operation: str,
        roots: list[str],
        sources: Mapping[str, str],
        files: Mapping[str, str],
        ours: Classes,
    ) -> Any:
        if not (self._connection and self._connection.alive):
            self._connection = Connection(self._sandbox)
        self._connection.watchdog.allowance = Allowance(_CPU_SECONDS, 60, _CPU_SECONDS, 60)
        codes = {name: code for name, (_, code) in ours.items()}
        return self._connection.exchange(encode_request(operation, roots, sources, files, codes))


def _warming_up() -> Iterator[bytes]:
    for operation in ("compile", "survey"):
        yield encode_request(operation, ["sample"], {"sample": _SAMPLE}, {}, {})
