"""What a kind of check is, and what it works with."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, ClassVar, Literal, NamedTuple, Protocol

from grader.model.code import Code, CompileError, Line
from grader.model.errors import UsageError
from grader.model.faults import Fault
from grader.model.node import Node
from grader.model.results import Board, Transcript
from grader.model.submission import Discovery, Pardon, Place, Role

_FRESH_SEEDS = 3


class Failure(Exception):
    """The student's code is wrong.

    `message` says exactly what happened. `mistake` is a fixed phrase for that sort of thing: it
    groups students, and is all that a student learns of a hidden case, so it must hold nothing
    from the case or from the student's process. `fault` marks code that could not run at all,
    and `cause` is what the sandbox reported of it.
    """

    def __init__(
        self,
        message: str,
        mistake: str = "a wrong result",
        *,
        file: str | None = None,
        line: int | None = None,
        fault: bool = False,
        cause: Fault | None = None,
    ) -> None:
        super().__init__(message)
        self.message, self.mistake = message, mistake
        self.file, self.line, self.fault = file, line, fault
        self.cause = cause
        self.blameless = False  # the code is right, and only a limit fails it: no line is sought
        self.root = ""  # failures of one item with the same root are shown as one mistake
        self.where = ""  # how the message names the line: its file, number and code
        self.fatal = False  # whether the process is gone, so that `start` must come next
        self.discreet = False  # the values that the code was given are not to be shown
        self.forgivable = True  # whether a forgiven copy may be tried for it
        self.seeks_line = False  # it belongs at the last line that ran in the wrong call
        self.wanted = ""  # the function that could not be called, at whose heading it belongs
        self.remedy: Pardon | None = None  # what to forgive, if the check itself knows
        # Names a mistake that costs once. A hidden case that fails with it is excused in scoring,
        # if a public case of any check has failed with it too.
        self.once = ""

    @property
    def cause_key(self) -> str:
        """What it shares with other failures of the same cause. A fault is known by its message."""
        return self.root or (self.message if self.fault else self.mistake)

    @property
    def stops_loading(self) -> bool:
        """Whether it came in top-level code."""
        return bool(self.cause and any(name == "<module>" for *_, name in self.cause.frames))

    def advised(self, advice: str, mistake: str | None = None, root: str = "") -> Failure:
        """Return the same failure with advice added."""
        message, mistake = f"{self.message} {advice}".rstrip(), mistake or self.mistake
        advised = Failure(message, mistake, file=self.file, line=self.line, fault=self.fault)
        advised.cause, advised.where, advised.fatal = self.cause, self.where, self.fatal
        advised.root = root
        return advised

    def place(self, where: str, file: str, line: int) -> None:
        """Say at which line of the work it came."""
        self.message = f"{self.message} That was at {where}."
        self.where, self.file, self.line = where, file, line

    def place_as(self, other: Failure) -> None:
        """Give it the line of another, if that has one."""
        if other.file and other.line:
            self.place(other.where, other.file, other.line)

    def raised(self, type: str, saying: str = "") -> bool:
        """Return whether the cause is an exception of that type or a subtype, with these words."""
        cause = self.cause
        return cause is not None and type in (cause.type, *cause.bases) and saying in cause.text


@dataclass(frozen=True)
class Case:
    """One trial of a check, such as one maze."""

    name: str
    data: Any = None
    hidden: bool = False
    sort: str = "case"  # all that a student is told of it if it is hidden
    board: Board | None = None
    generated: bool = False  # it comes from the seed, so one from a public seed is no secret
    # Of a case that shares the check's points:
    weight: float = 1
    timeout: float | None = None  # seconds that it may take, in place of the limits for a call
    visibility: str = ""  # when a course platform may show how it went, if it is hidden


@dataclass
class Trace:
    """What a check records of a case, whether it passes or not."""

    steps: int | None = None
    cap: int | None = None
    walk: str = ""  # a letter of NESW for each step on the board
    wrong: int | None = None  # the first wrong step, counting from 1
    board: Board | None = None  # if it is not the case's own
    printed: list[tuple[int, str]] = field(default_factory=list)  # (step, text)
    notes: list[str] = field(default_factory=list)  # for the student
    flags: list[str] = field(default_factory=list)  # for the instructor
    title: str | None = None  # of a case that is to be listed by itself, as a test is
    earned: float | None = None  # of its weight, if that is not simply all or nothing
    details: str = ""  # further lines on its failure
    transcript: Transcript | None = None  # of a program's run that went wrong
    calls: list[str] = field(default_factory=list)  # a line for each, in a run that is to be shown
    in_full: bool = False  # it is being watched, so all its calls are wanted, even if it passes
    differing: tuple[str, str] | None = None  # its first wrong line, and the one expected there
    flaw: str = ""  # what is wrong with that step, if the check's own failure does not say
    expected: str = ""  # the letters of the ways that would have been right there
    wrong_call: int | None = None  # since `start`, from 1, if the first wrong one is not the last
    # "verdict": only passing or failing matters. "record": the lines of one attempt are wanted.
    purpose: Literal["grade", "verdict", "record"] = "grade"


class Student(Protocol):
    """The student's code, in another process. Each method raises Failure if that code fails."""

    memo: dict[Any, Any]  # a cache of runs of this submission, which may be emptied between checks
    language: str  # the assignment's, so that advice can speak it

    @property
    def found(self) -> Discovery:
        """The student's files, and where each role is played."""

    @property
    def roles(self) -> Mapping[str, Role]:
        """What the assignment asks them to write."""

    @property
    def run(self) -> int:
        """A number that changes with each `start`, and whenever the process ends."""

    def code(self, role: str) -> Code:
        """Return what the syntax of a role shows, or with "" of all the work. Nothing is run."""

    def reach_into_tests(self, test_file: str) -> Line | None:
        """Return the first line of the work that could fake a pass of these tests."""

    def compile_with(
        self, sources: Mapping[str, str], without: Collection[str] = ()
    ) -> list[CompileError]:
        """Have `start("")` load these files of the course, with the work less some of its own."""

    def start(self, role: str, seed: int = 0) -> None:
        """Execute the modules that play this role afresh, then seed `random`. "" is no role."""

    def renew(self) -> None:
        """End the process, unless it is as good as a new one."""

    def lay_out(self, role: str, files: Mapping[str, bytes]) -> str:
        """Fill the working folder with the student's data and these files, after `start`.

        Return the folder of the work that it stands for, which is where the role's file is run.
        """

    def read_file(self, path: str, most: int) -> bytes | None:
        """Return the start of a file in or near the working folder, if it is there."""

    def files_read(self, paths: Iterable[str]) -> set[str] | None:
        """Return which have been read since `lay_out`, or None if that is not recorded here."""

    def failure_of(self, report: Any) -> Failure:
        """Return the failure that a driver has caught, and described with `program.describe`."""

    def ask(self, operation: str, *arguments: object, expect: object = object) -> Any:
        """Call a function of a driver and return its result, which must have that shape."""

    @property
    def seconds_spent(self) -> float:
        """The CPU and waiting since `allow`. Time in the queue for a core does not count."""

    def allow(self, timeout: float | None, at_least: float = 0) -> None:
        """Give the next calls time of their own: `timeout`, or else the limits or `at_least`."""

    def ask_to_load(self, operation: str, *arguments: object, expect: object = object) -> Any:
        """Do as `ask` does, with the longer time that top-level code is allowed."""

    def answer(self, value: object, *, expect: object = object) -> Any:
        """Answer a driver's `program.ask`, and return its next question or its result."""

    def exchange(self, request: bytes) -> Any:
        """Do as `ask` does with a request from `encode_request`; the result is not validated."""

    def close(self) -> None:
        """End the process, as when a run must be cut short. The next `start` makes a new one."""

    def take_printed(self) -> list[tuple[int, str]]:
        """Return what was printed since `start`, each text with the number of its call, from 1."""


class Section(Protocol):
    """A top-level part of an assignment file that a plugin reads, such as `mazes`."""

    def dump(self, hidden: bool) -> object:
        """Return it as plain data that refers to no other file, with or without its secrets."""


class Handout(NamedTuple):
    """A check as it is handed out."""

    files: dict[str, bytes]  # by relative path
    paths: dict[str, str]  # the options that name one of those; they replace all that name paths
    drops: tuple[str, ...] = ()  # other options that are no longer needed


class CheckKind(ABC):
    """A way of judging. One instance serves one check of an assignment; it must pickle."""

    # A Python file whose functions run in the student's process. With none, a `Caller` serves.
    driver: ClassVar[Path | None] = None
    other_drivers: ClassVar[Mapping[str, Path]] = {}  # the same for other languages, by name
    options: ClassVar[tuple[str, ...]] = ()  # its keys in the YAML, beyond the common ones
    needs_role: ClassVar[bool] = True  # if not, `role` may be ""
    needs_scratch: ClassVar[bool] = False  # a folder in which its driver may write
    real_files: ClassVar[bool] = False  # its driver lays the work out there, in a fresh process
    scores_each_case: ClassVar[bool] = False  # every case is run, and earns a part by its weight
    is_refereed: ClassVar[bool] = False  # a file of the instructor's calls the work, and judges it
    tries_guards: ClassVar[bool] = False  # so none that is missing may be imitated
    runs_code: ClassVar[bool] = True  # if not, there is nothing to trace or to repair

    libraries: tuple[str, ...] = ()  # installed packages that its driver or its files import
    prepared = False
    starts_processes = False  # whether the code that it runs may, if it has real files
    rests_on_hashes = False  # its cases or verdicts may follow the order of a set of strings
    hidden = False  # all its cases are, so that neither it nor its files are handed out
    has_hidden_cases = False  # if `check` is to say that it has left them out
    names: Collection[str] = ()  # of methods on either side, where no role or driver has them
    warnings: Sequence[str] = ()  # for the instructor, from `prepare`
    files: Mapping[Path, bytes] = {}  # that it reads, beyond the paths that its options name
    secrets: Mapping[str, bytes] = {}  # by name: other files that it has read, for hidden cases
    usual_tool = ""  # in which `elsewhere` runs the cases
    # The student's modules that it imports: the names taken from each, and the members used.
    modules: Mapping[str, tuple[list[str], list[str]]] = {}

    def __init__(self, node: Node, role: str, sections: Mapping[str, Any]) -> None:
        """Read the options. Raise `node.error(...)` for a bad one."""
        self.role = role

    @staticmethod
    def module_role(module: str) -> str:
        """Return the role by which `start` knows one of `modules`."""
        return f"module {module}"

    @property
    def roles(self) -> list[str]:
        """Every role that it runs."""
        return list(dict.fromkeys(filter(None, [self.role, *map(self.module_role, self.modules)])))

    @property
    def must_be_prepared(self) -> bool:
        """Whether it has a `prepare` that has not been called yet."""
        return not self.prepared and type(self).prepare is not CheckKind.prepare

    def prepare(self, student: Student) -> None:  # noqa: B027
        """Do whatever must come before `cases`. The work is the solution, or else it is empty."""

    def settled(self) -> Iterator[str]:
        """Yield whatever `prepare` has decided that can change a run, beyond the cases."""
        yield from ()

    def handed_out(self, hidden: bool) -> Handout | None:
        """Return what a starter, or with `hidden` an autograder, gets in place of `files`."""
        return None

    def solution_within(self) -> str | None:
        """Return the name of anything in its own files that would pass it."""
        return None

    def elsewhere(
        self, found: Discovery, libraries: Mapping[str, bytes], seconds: float
    ) -> Mapping[str, bool] | None:
        """Return, for `verify`, whether each case passes in the usual tool, with no sandbox."""
        return None

    def driver_for(self, language: str) -> Path | None:
        """Return the driver for work in that language, if it has one of its own."""
        return self.driver if language == "python" else self.other_drivers.get(language)

    def cases(self, seed: str | None) -> list[Case]:
        """Return the cases, simplest first. Without a seed, return only the public ones."""
        return [Case("default")]

    def fresh_cases(self, seed: str) -> list[Case]:
        """Return cases beyond its own, which a repair must pass too. Nobody is shown them."""
        own = [case.data for case in self.cases(seed)]
        others = (case for n in range(_FRESH_SEEDS) for case in self.cases(f"{seed}/fresh-{n}"))
        return [case for case in others if case.hidden and case.data not in own]

    @abstractmethod
    def judge(self, case: Case, student: Student, trace: Trace) -> None:
        """Run one case. Return if it is right; raise Failure if not."""

    def share(self, student: Student, seed: str | None, failure: Failure | None) -> float:
        """Return the part of its points, from 0 to 1, that the check earns without passing.

        It is measured on public cases, or with a seed on hidden ones. With no failure, the check
        was skipped for want of another.
        """
        return 0

    def audit(self, cases: list[Case]) -> Iterator[tuple[bool, str]]:
        """Yield, for `verify`, whether each claim about this check's fairness holds."""
        yield from ()

    def other_case(self, name_or_file: str) -> Case | None:
        """Return, for `play`, a public case that is not among this check's own."""
        return None

    def debug_script(self, case: Case, places: Mapping[str, Place], wrong: int | None) -> str:
        """Return a plain program that repeats the case and pauses before the wrong step."""
        raise UsageError("This check has no script. Run your own main in a debugger.")
