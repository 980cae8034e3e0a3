"""What a student handed in, and where in it the graded code is."""

from __future__ import annotations

import ast
import re
from dataclasses import dataclass, field

from grader.core.files import digest
from grader.core.text import one_line

CELL = "# %% {notebook}, cell {number}"  # the line above each cell, in the source of a notebook
_CELL = re.compile(r"# %% (.+\.ipynb, cell \d+)")


def name_of_line(file: str, number: int, source: str) -> str:
    """Return "solver.py:12", or for a notebook "solver.ipynb, cell 3, line 2"."""
    above = source.split("\n")[:number] if _CELL.match(source) else []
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

    @property
    def hash(self) -> str:
        """A hash of the source files and their names."""
        return digest(*(part for pair in sorted(self.files.items()) for part in pair))


@dataclass(frozen=True)
class Role:
    """A class, function or module that the student must write."""

    id: str
    name: str
    function: bool
    base: str | None  # a class that it should descend from
    methods: tuple[str, ...]  # at least one of which it should define
    words: tuple[str, ...]  # that suggest it in a name or in code
    module: bool = False  # then `methods` are the names that are taken from it


@dataclass(frozen=True)
class Place:
    """A class or function in a student's file."""

    file: str
    name: str
    line: int
    package: str = ""  # in a language where that is declared
    last_line: int = 0  # if it is known


@dataclass
class Discovery:
    """Where each role is played. A role is in `places`, or else in `missing`."""

    files: dict[str, str]  # what may be run: not the student's copy of the given package
    trees: dict[str, ast.Module] = field(default_factory=dict)  # of the files that parse
    places: dict[str, Place] = field(default_factory=dict)
    methods: dict[str, Place] = field(default_factory=dict)  # role -> its method, if known
    missing: dict[str, str] = field(default_factory=dict)  # role -> why, for the student
    doubts: dict[str, str] = field(default_factory=dict)  # role -> why it will probably fail
    imports: list[str] = field(default_factory=list)  # every absolute module name imported
    shadows: list[str] = field(default_factory=list)  # standard modules that their files replace
    notes: list[str] = field(default_factory=list)
    flags: list[str] = field(default_factory=list)
    stubs: list[str] = field(default_factory=list)  # roles whose place is not written yet
    excuses: list[str] = field(default_factory=list)  # flags that matter only if points are lost

    def where(self, file: str, number: int) -> str:
        """Return how a message names a line of the student's code."""
        return name_of_line(file, number, self.files.get(file, ""))

    def line(self, file: str, number: int) -> str:
        """Return a line of the student's code, fit to quote."""
        return one_line(self.files[file].split("\n")[number - 1].strip(), 70)
