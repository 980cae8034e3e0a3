"""What a language is: it finds the work, loads it into a child and describes its faults."""

from __future__ import annotations

import posixpath
from abc import ABC, abstractmethod
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, ClassVar, NamedTuple, Protocol

from grader.model.assignment import Assignment
from grader.model.checks import CheckKind, Failure
from grader.model.code import Code, CompileError, Line
from grader.model.editing import Edit, Editor, Watch
from grader.model.faults import OVERRUNS, WORDING, Fault, Frame, GraderFault, Wording
from grader.model.node import Node
from grader.model.policy import Policy
from grader.model.submission import Discovery, Pardon, Place, Submission
from grader.model.text import decode, quote
from grader.model.wire import encode_request

MOST_STEPS = 2_000_000  # of one call in a trial


class Child(Protocol):
    """The process that holds one student's work. It is started again whenever it has ended."""

    files: Mapping[str, str]  # that a loader has noted as sent to it. A new process has none

    def open(self) -> None:
        """Start it, unless it is running."""

    def exchange(self, request: bytes) -> Any:
        """Send a request and return the answer, or raise Fault."""

    def close(self) -> None:
        """End the process."""


class Probes(NamedTuple):
    """Work that tries to get past each guard, for `doctor`."""

    files: dict[str, str]  # they define `Probe`, whose `attempt` takes a name and the targets
    refusals: tuple[str, ...]  # the types of exception by which an attempt is turned down


class Language(ABC):
    """One instance serves any number of submissions to one assignment, until it is closed."""

    title: ClassVar[str]  # as people write it
    suffix: ClassVar[str]  # of its source files
    other_suffixes: ClassVar[tuple[str, ...]] = ()  # of files that `read_source` can read too
    driver: ClassVar[Path | None] = None  # for checks that have none, which use a `Caller`
    libraries_are_files: ClassVar[bool] = True  # to hand out; else they are names to install

    def __init__(self, assignment: Assignment, drivers: Sequence[str]) -> None:
        self.assignment, self.drivers = assignment, drivers

    @classmethod
    @abstractmethod
    def version(cls) -> str:
        """Return the version that would run the work. Raise UsageError if none is installed."""

    @classmethod
    @abstractmethod
    def discover(cls, submission: Submission, assignment: Assignment) -> Discovery:
        """Return where each role is played. Never run the student's code."""

    @classmethod
    def driver_of(cls, kind: CheckKind, name: str) -> Path | None:
        """Return the file that a check runs beside the work, if any. `name` is the language's."""
        has_none = kind.runs_code and not (kind.driver or kind.other_drivers)
        return kind.driver_for(name) or (cls.driver if has_none else None)

    @classmethod
    def read_source(cls, name: str, data: bytes) -> str:
        """Return the code in one of a student's files, or raise Unreadable."""
        return decode(data)

    @classmethod
    def read_libraries(cls, node: Node) -> dict[str, bytes]:
        """Return what an assignment's `libraries` names, each with its content or version."""
        raise node.error(f"{cls.title} assignments cannot have libraries. Remove this.")

    @classmethod
    def libraries_for(
        cls, needed: Sequence[str], listed: Mapping[str, bytes], check: Node
    ) -> dict[str, bytes]:
        """Return the installed libraries that a check needs besides those that are listed."""
        return {}

    @classmethod
    def modules_in(cls, files: Mapping[str, bytes], given: Mapping[str, str]) -> set[str]:
        """Return the names by which tests know the work in a starter or a solution."""
        return set()

    @classmethod
    def interfaces_in(cls, files: Mapping[str, str], roles: Collection[str]) -> dict[str, str]:
        """Return those of a starter's files that only declare what the work is handed, or is."""
        return {}

    @classmethod
    def is_for_testing(cls, path: str, content: bytes) -> bool:
        """Return whether a file in a starter or a solution is a test, and no part of the work."""
        return False

    @classmethod
    def problem_with_function(cls, name: str, modules: Collection[str]) -> str:
        """Return why a rule about this function could never match, with the fix, or ""."""
        return ""

    @classmethod
    def installing(cls) -> Mapping[str, str]:
        """Return, by the name of a template, the lines that install its tools as they are here."""
        return {}

    @classmethod
    def probes(cls) -> Probes | None:
        """Return the work with which `doctor` tries the guards."""
        return None

    @abstractmethod
    def policy(self) -> Policy:
        """Return how a child is started and confined."""

    def policy_for(self, kind: CheckKind) -> Policy:
        """Return the policy for checks that have this one's `real_files` and `starts_processes`."""
        return self.policy()

    def loader(self, found: Discovery) -> Loader:
        """Return the loader of one submission."""
        return Loader(found, self.assignment)

    def editor(self, files: Mapping[str, str], asked: Collection[str]) -> Editor | None:
        """Return the reader of one version of the work, if the loader can trace and edit it."""
        return None

    def close(self) -> None:  # noqa: B027
        """End any process that was started for the class."""


@dataclass
class Said:
    """What there is to say of the work, beyond a verdict."""

    notes: list[str] = field(default_factory=list)  # for the student
    flags: list[str] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)  # for the instructor


class Loader:
    """Puts one submission into a child, and words what goes wrong there."""

    wording: ClassVar[Wording] = WORDING
    overflow: ClassVar[str] = ""  # the type of exception that runaway recursion ends in
    unwritten: ClassVar[str] = ""  # and the one that a stub raises
    load_patience: ClassVar[float] = 1  # how many times the CPU of a call that a load may take
    # In about microseconds, which a search counts. A test's is its framework's own part.
    cost_of_a_load, cost_of_a_test = 200, 1500
    cost_of_a_build = 0  # of one from `trying`, if its edit is not compiled with others
    least_call_seconds: ClassVar[float] = 0  # of CPU, that even a trivial call may take

    def __init__(self, found: Discovery, assignment: Assignment) -> None:
        self.found, self.assignment = found, assignment
        self.greeting: object = None  # is sent to a child before it is confined

    def said_of(self, roles: Sequence[str]) -> Said:
        """Return what has been noticed so far in loading these roles."""
        return Said()

    def code(self, role: str, driver: int) -> Code:
        """Return what the syntax shows. Raise Failure if it has an error."""
        raise GraderFault(f"the language {self.assignment.language} cannot be held to rules")

    def reach_into_tests(self, test_file: str) -> Line | None:
        """Return the first line of the work that could fake a pass of these tests."""
        return None

    def compile_with(
        self, sources: Mapping[str, str], without: Collection[str], driver: int
    ) -> list[CompileError]:
        """Compile files of the course with the work, for runs that have no role."""
        raise GraderFault(f"the language {self.assignment.language} has no compiler")

    def home_of(self, role: str) -> str:
        """Return the folder of the work in which the role's file would be run."""
        place = self.found.places.get(role)
        return posixpath.dirname(place.file) if place else ""

    def leaves_nothing(self, child: Child) -> bool:
        """Return whether the child is as good as a new one, so that another check may have it."""
        return False

    def pardons(self, failure: Failure, hidden: bool) -> list[Pardon]:
        """Return the next changes with which work that could not be loaded or finished might."""
        return []

    def introduce(self, child: Child) -> None:
        """Give a new child what it needs before its first run."""
        child.exchange(encode_request(".receive", self.found.files))

    def take_over(self, child: Child) -> None:
        """Go on in a child that has run another version of the work."""
        self.introduce(child)

    def counting(self, found: Discovery, steps: int = 0, watch: Watch | None = None) -> Loader:
        """Return the loader of another version, for a trial. With `watch`, its lines are recorded.

        A call may take only so many steps, or with 0 the most that is of use.
        """
        raise GraderFault(f"the language {self.assignment.language} cannot be traced")

    def trying(
        self, found: Discovery, edits: Sequence[Edit], steps: int
    ) -> Iterator[Loader | None]:
        """Yield such a loader for each edit of a version, or None if it is plainly broken."""
        raise GraderFault(f"the language {self.assignment.language} cannot be edited")

    def cost_of_a_start(self, kind: CheckKind) -> int:
        """Return about the microseconds that a new child takes, which a search counts."""
        return 0

    def load(self, child: Child, role: str, driver: int, seed: int, keep: int) -> None:
        """Begin a run with fresh state, of whose prints `keep` bytes are wanted."""
        place = self.found.places[role]
        child.exchange(encode_request(".load", driver, place.file, place.name, seed, keep))

    def describe(self, fault: Fault, role: str, driver: int) -> Failure:
        """Return the failure, at the student's line or else at the definition that was called."""
        place = self.found.places.get(role) or Place("", "", 0)
        frames = self.own_frames(fault)
        known = fault.kind == "exception" and fault.type in self.wording.keys() - WORDING.keys()
        mistake, words = self.wording[fault.type if known else fault.kind]
        error = quote(": ".join(filter(None, [fault.type, fault.text]))).rstrip(".")
        stub = known and fault.type == self.unwritten
        if frames:
            file, line, function = frames[-1]
            if fault.kind in OVERRUNS:
                file, line, function = self.outermost_loop(frames) or frames[-1]
            elif known and fault.type == self.overflow:
                # Where the stack ran out is chance; the repeated call is not.
                file, line, function = max(frames, key=frames.count)
            named = stub and function.isidentifier()
            subject = quote(function, 60) if named else f"`{self.found.line(file, line)}`"
        else:
            file, line, subject = place.file, place.line, place.name or "your code"
            if stub and fault.text:  # from the given class that it extends
                subject = f"{subject}.{quote(fault.text, 60)}"
        words = words.format(error=error, limits=self.assignment.limits)
        where = f"{self.found.where(file, line)}: {subject}" if file else subject.capitalize()
        failure = Failure(
            f"{where} {words}", mistake, file=file, line=line, fault=True, cause=fault
        )
        failure.where = where
        return failure

    def own_frames(self, fault: Fault) -> list[Frame]:
        """Return the frames that name a line which the submission really has."""
        files = self.found.files
        return [
            (file, line, function)
            for file, line, function in fault.frames
            if file in files and 0 < line <= files[file].count("\n") + 1
        ]

    def outermost_loop(self, frames: list[Frame]) -> Frame | None:
        """Return where the loop starts that these frames are in. Where it is stopped is chance."""
        return None
