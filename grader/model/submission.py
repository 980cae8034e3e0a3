"""What a student handed in, and where in it the graded code is."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterable
from copy import copy
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Literal

from grader.model.files import digest
from grader.model.text import one_line

if TYPE_CHECKING:
    from grader.model.checks import Failure

CELL = "# %% {notebook}, cell {number}"  # the line above each cell, in the source of a notebook
_CELL = re.compile(r"# %% (.+\.ipynb, cell \d+)")


def is_notebook(source: str) -> bool:
    """Return whether this is the code of a notebook."""
    return bool(_CELL.match(source))


def name_of_line(file: str, number: int, source: str) -> str:
    """Return "solver.py:12", or for a notebook "solver.ipynb, cell 3, line 2"."""
    above = source.split("\n")[:number] if is_notebook(source) else []
    for distance, line in enumerate(reversed(above)):
        if cell := _CELL.fullmatch(line):
            return one_line(f"{cell[1]}, line {distance or 1}")
    return f"{one_line(file)}:{number}"


@dataclass
class Submission:
    """The source files in the assignment's language, held in memory."""

    id: str
    files: dict[str, str] = field(default_factory=dict)  # path -> source
    others: list[str] = field(default_factory=list)  # names of all other files
    problems: list[str] = field(default_factory=list)  # what could not be read, and why
    sealed: bool = False  # an archive is among those, so any part of the work may be in it
    notes: list[str] = field(default_factory=list)  # on files that were read under another name
    ages: dict[str, int] = field(default_factory=dict)  # of files that came before the latest
    data: dict[str, bytes] = field(default_factory=dict)  # of the others, if a check can open them
    too_large: list[str] = field(default_factory=list)  # the others that `data` had no room for

    @property
    def hash(self) -> str:
        """A hash of the source files and their names."""
        return digest(*(part for pair in sorted(self.files.items()) for part in pair))


@dataclass(frozen=True)
class Role:
    """A class, function or module that the student must write. In Java, a module is a class."""

    id: str
    name: str
    function: bool
    base: str | None  # a class that it should descend from
    methods: tuple[str, ...]  # at least one of which it should define
    words: tuple[str, ...]  # that suggest it in a name or in code
    module: bool = False  # then `methods` are the names that are taken from it
    script: bool = False  # a module that is run as a program. Its `name` is that of a file


@dataclass(frozen=True)
class Place:
    """A class or function in a student's file."""

    file: str
    name: str
    line: int
    package: str = ""  # in a language where that is declared
    last_line: int = 0  # if it is known
    owner: str = ""  # the class that has it, if it is a static method


@dataclass(frozen=True)
class Pardon:
    """One change by which a forgiven copy differs from the work. No line of the work moves.

    "rename": `file` is also there as `name`, and plays `role` if there is one.
    "leave out": of the top-level statements of `file` whose text is `name`, the one with `number`.
    "stand in": the module `file` lacks `name`, and gets its `near` name, or else one that fails.
    "call main": a program's `main` is called, although running the program would not call it.
    In Java, "rename" gives the class `near` of `file` the full name `name`, and "stand in" has no
    more to it: whatever in the tests does not compile with the work fails once it is reached.
    """

    sort: Literal["rename", "leave out", "stand in", "skip pauses", "call main"]
    file: str = ""
    name: str = ""
    role: str = ""
    number: int = 0
    near: str = ""
    note: str = field(default="", compare=False)  # tells the student
    cause: Failure | None = field(default=None, compare=False)  # if the student may know it
    binds: tuple[str, ...] = field(default=(), compare=False)  # names that are lost; "*" is any


SKIP_PAUSES = Pardon("skip pauses", note="Your pauses were skipped.")


@dataclass
class Discovery:
    """Where each role is played. A role is in `places`, or else in `missing`."""

    files: dict[str, str]  # what may be run: not the student's copy of the given package
    trees: dict[str, ast.Module] = field(default_factory=dict)  # of the files that parse
    places: dict[str, Place] = field(default_factory=dict)
    methods: dict[str, Place] = field(default_factory=dict)  # role -> its method, if known
    missing: dict[str, str] = field(default_factory=dict)  # role -> why, for the student
    missing_methods: dict[str, str] = field(default_factory=dict)  # role -> what it lacks
    imports: list[str] = field(default_factory=list)  # every absolute module name imported
    shadows: list[str] = field(default_factory=list)  # standard modules that their files replace
    notes: list[str] = field(default_factory=list)
    flags: list[str] = field(default_factory=list)
    stubs: list[str] = field(default_factory=list)  # roles whose place is not written yet
    flags_on_failure: list[str] = field(default_factory=list)  # raised only if points are lost
    data: dict[str, bytes] = field(default_factory=dict)  # their other files
    misnamed: dict[str, list[Pardon]] = field(default_factory=dict)  # role -> what would supply it
    pardons: tuple[Pardon, ...] = ()  # if this is a forgiven copy

    def forgiven(self, pardons: Iterable[Pardon]) -> Discovery:
        """Return a copy that is run with these changes too."""
        all_of_them = tuple(dict.fromkeys([*self.pardons, *pardons]))
        cast = {pardon.role: Place(pardon.file, "", 1) for pardon in all_of_them if pardon.role}
        return replace(
            self,
            pardons=all_of_them,
            places=self.places | cast,
            missing={role: why for role, why in self.missing.items() if role not in cast},
            misnamed={role: how for role, how in self.misnamed.items() if role not in cast},
        )

    def renamed(self) -> Discovery:
        """Return a copy in which each file that is misnamed plays its role."""
        return self.forgiven(pardon for pardons in self.misnamed.values() for pardon in pardons)

    def why_left_out(self, name: str) -> Failure | None:
        """Return the failure of the statement that would have made this name, if there is one."""
        for wanted in (name, "*"):
            for pardon in self.pardons:
                if pardon.cause and wanted in pardon.binds:
                    return copy(pardon.cause)
        return None

    @property
    def aliases(self) -> dict[str, str]:
        """The further paths of a forgiven copy, each with the file that is there."""
        return {pardon.name: pardon.file for pardon in self.pardons if pardon.sort == "rename"}

    def where(self, file: str, number: int) -> str:
        """Return how a message names a line of the student's code."""
        return name_of_line(file, number, self.files.get(file, ""))

    def line(self, file: str, number: int) -> str:
        """Return a line of the student's code, fit to quote."""
        return one_line(self.files[file].split("\n")[number - 1].strip(), 70)
