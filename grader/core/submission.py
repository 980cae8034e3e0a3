"""What a student handed in, and where in it the graded code is."""

from __future__ import annotations

import ast
from dataclasses import dataclass, field

from grader.core.files import digest
from grader.core.text import one_line


@dataclass
class Submission:
    """The source files in the assignment's language, held in memory."""

    id: str
    files: dict[str, str] = field(default_factory=dict)  # path -> source
    others: list[str] = field(default_factory=list)  # names of all other files
    problems: list[str] = field(default_factory=list)  # what could not be read, and why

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

    def line(self, file: str, number: int) -> str:
        """Return a line of the student's code, fit to quote."""
        return one_line(self.files[file].split("\n")[number - 1].strip(), 70)
