"""Talks to the one confined compiler that serves a whole class."""

import base64
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

from grader.languages.java.class_files import seeded
from grader.languages.java.jdk import jvm_policy
from grader.languages.java.project import full_name
from grader.languages.java.syntax import outline
from grader.model.assignment import Assignment
from grader.model.errors import UsageError
from grader.model.faults import OVERRUNS, Fault, GraderFault
from grader.model.wire import encode_request
from grader.sandbox.connection import Connection
from grader.sandbox.launch import Sandbox
from grader.sandbox.watchdog import Allowance

_HEAP_MB = 512
_CPU_SECONDS = 20  # for one build, which takes a fraction of one
Classes = dict[str, tuple[str, str]]  # by name: the file that it came from, and its code in base64


class CompileError(NamedTuple):
    file: str  # "" if it has none
    line: int
    code: str  # javac's name for this sort of error
    text: str


class Build(NamedTuple):
    classes: Classes
    errors: list[CompileError]


class Compiler:
    def __init__(self, assignment: Assignment, drivers: Sequence[str]) -> None:
        self.drivers, self._given = drivers, assignment.given
        # It runs no student code, so it needs no consent where it cannot be confined.
        self._sandbox = Sandbox(
            jvm_policy("mazegrader.Compiler", assignment.libraries, _HEAP_MB), True
        )
        self._connection: Connection | None = None
        self._with_driver: dict[int, Classes] = {}

    @cached_property
    def given(self) -> Classes:
        """The classes of the given packages."""
        classes, errors = self._compile(list(self._given), self._given, {}, {})
        if errors:
            file, line, _, text = errors[0]
            raise UsageError(f"The given package does not compile. {file}:{line}: {text}. Mend it.")
        return {name: ("<given>", code) for name, (_, code) in classes.items()}

    def driver_class(self, driver: int) -> str:
        """Return the name of the class whose methods a check calls."""
        found = outline(self.drivers[driver])
        return full_name(found.package, found.types[0].name)

    def ours(self, driver: int) -> Classes:
        """Return the classes of the given packages and of one driver."""
        if driver not in self._with_driver:
            file = "<driver>"
            classes, errors = self._compile([file], {file: self.drivers[driver]}, {}, self.given)
            if errors:
                _, line, _, text = errors[0]
                raise GraderFault(f"a check's driver does not compile, on line {line}: {text}")
            self._with_driver[driver] = self.given | classes
        return self._with_driver[driver]

    def build(
        self, roots: list[str], sources: Mapping[str, str], files: Mapping[str, str], driver: int
    ) -> Build:
        """Compile the root files, and those of `files` (by class) that they use."""
        ours = {name: pair for name, pair in self.ours(driver).items() if name not in files}
        try:
            classes, errors = self._compile(roots, sources, files, ours)
        except Fault as fault:
            if fault.kind not in (*OVERRUNS, "garbled"):
                raise GraderFault("the Java compiler ended without an answer") from None
            return Build({}, [CompileError("", 0, "", "it is too much for the compiler")])
        for name, (file, code) in classes.items():
            classes[name] = file, base64.b64encode(seeded(base64.b64decode(code))).decode()
        return Build(classes, errors)

    def close(self) -> None:
        if self._connection:
            self._connection.close()
        self._sandbox.close()

    def _compile(
        self, roots: list[str], sources: Mapping[str, str], files: Mapping[str, str], ours: Classes
    ) -> Build:
        if not (self._connection and self._connection.alive):
            self._connection = Connection(self._sandbox)
        self._connection.watchdog.allowance = Allowance(_CPU_SECONDS, 60, _CPU_SECONDS, 60)
        codes = {name: code for name, (_, code) in ours.items()}
        try:
            answer = self._connection.exchange(
                encode_request("compile", roots, sources, files, codes)
            )
        except Fault as fault:
            if not files:  # no student's file is among them
                raise GraderFault(f"the Java compiler does not start ({fault.kind})") from None
            raise
        return Build(answer["classes"], [CompileError(*error) for error in answer["errors"]])
