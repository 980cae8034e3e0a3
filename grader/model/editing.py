"""What the search for a repair needs of a language: its statements, and small edits of them."""

import re
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from difflib import get_close_matches
from functools import cached_property
from typing import ClassVar, NamedTuple

from grader.model.code import Line

# How common the slip is that an edit undoes. The search tries the commoner first.
CERTAIN, COMMON, RARE, LAST_RESORT = range(4)
_SMALL_PROGRAM = 1000  # nodes
_WORD = re.compile(r"(?<![\\\w])[A-Za-z]{4,20}\b")
Sighting = tuple[str, int, str, str]  # a file and a line of a function, a variable there, its type


@dataclass(frozen=True)
class Edit:
    """One small change to one file."""

    file: str
    line: int  # the first that changes
    before: str  # whole lines
    after: str
    rarity: int = field(default=COMMON, compare=False)
    is_makeshift: bool = False  # it only gets the file to compile, and so is never a repair

    @property
    def at(self) -> Line:
        return self.file, self.line

    @property
    def last(self) -> int:
        return self.line + self.before.count("\n")

    def applied(self, files: Mapping[str, str]) -> dict[str, str]:
        """Return the files with this edit made."""
        lines = files[self.file].split("\n")
        lines[self.line - 1 : self.last] = [self.after]
        return {**files, self.file: "\n".join(lines)}


class Statement(NamedTuple):
    """Of one that holds others, such as an `if`, only the heading is meant."""

    line: int
    last: int
    text: str  # without comments or spaces
    size: int  # in nodes of the syntax tree
    sets: frozenset[str] = frozenset()  # a `return` sets the name of its function
    uses: frozenset[str] = frozenset()
    decides: bool = False  # which statements run
    computes: bool = True  # it does more than pass on a constant, a variable or a copy of one
    ends: int = 0  # the last line of the statements that it holds


@dataclass(eq=False)
class Function:
    """A function or method. What is outside any, in a class or a file, is one with no name."""

    file: str
    owner: str  # its class, if it has one
    name: str
    first: int
    last: int
    statements: list[Statement] = field(default_factory=list)
    takes: int = 0  # parameters, besides the object that it is called on
    is_implicit: bool = False  # it can be called without being named, as a constructor is
    always_true: Edit | None = None  # if it says what is equal: the edit with which anything is

    @property
    def uses(self) -> set[str]:
        return {name for statement in self.statements for name in statement.uses}


class Watch(NamedTuple):
    """Where a recorded run notes values, and of which names."""

    line: Line | None = None
    last_pass: int = 0  # through that line, as an earlier run counted it
    names: Sequence[str] = ()


class Editor(ABC):
    """Reads one version of the work. `asked` has every name in the tests and the given code."""

    # In about microseconds: a try, each node that has run, and each in a large program besides
    cost_of_a_try: ClassVar[int]
    cost_of_a_node: ClassVar[int]
    cost_of_an_idle_node: ClassVar[float]

    def __init__(self, files: Mapping[str, str], asked: Collection[str]) -> None:
        self.files, self.asked = files, asked

    @abstractmethod
    def functions_in(self, file: str) -> Iterable[Function]:
        """Return all that a file has, even if it has an error."""

    @abstractmethod
    def edits(self, ran: Collection[Line], types: Collection[Sighting]) -> Iterable[Edit]:
        """Return the edits that could matter to a run of these lines, in the order of the code."""

    @abstractmethod
    def mendings(self, file: str, line: int, error: str) -> Iterable[Edit]:
        """Return edits that may end this syntax or compile error. None moves a line."""

    def without_unused(self) -> Mapping[str, str]:
        """Return the files less the functions that nothing could call, if that saves time."""
        return self.files

    def cost_of_an_edit(self, ran: Collection[Line]) -> int:
        """Return what one try counts for. Comments and unused code add nothing."""
        nodes = sum(one.size for _, one in self.statements_on(ran))
        idle = sum(one.size for function in self.used for one in function.statements) - nodes
        large = self.cost_of_an_idle_node * max(0, idle - _SMALL_PROGRAM)
        return self.cost_of_a_try + self.cost_of_a_node * nodes + int(large)

    @cached_property
    def functions(self) -> list[Function]:
        return [function for file in self.files for function in self.functions_in(file)]

    @cached_property
    def used(self) -> list[Function]:
        """The functions that something could call. The others must change no score."""
        named, waiting = set(self.asked), self.functions
        while reached := {f for f in waiting if not f.name or f.is_implicit or f.name in named}:
            named.update(*(one.uses for one in reached))
            waiting = [one for one in waiting if one not in reached]
        # One whose name is nearly one that is wanted, and not defined, may be misspelt.
        wanted = {name.lower() for name in named - {one.name for one in self.functions}}
        unused = {f for f in waiting if not _is_near(f.name.lower(), wanted)}
        return [one for one in self.functions if one not in unused]

    def meant_for(self, name: str, owner: str) -> Function | None:
        """Return the function of that name, or else one that may be it, misspelt."""
        own = sorted(self.functions, key=lambda one: one.owner != owner)
        letters = name.lower().replace("_", "")
        spare = (one for one in own if one.name and one.name != one.owner)
        near = (one for one in spare if _is_near(one.name.lower().replace("_", ""), [letters]))
        return next((one for one in own if one.name == name), None) or next(near, None)

    def renaming(self, function: Function, name: str) -> Edit:
        """Return the edit that gives a function another name, wherever its file has it."""
        lines, word = (
            self.files[function.file].split("\n"),
            rf"\b{re.escape(function.name)}(?=\s*\()",
        )
        at = [number for number, line in enumerate(lines) if re.search(word, line)] or [0]
        before = "\n".join(lines[at[0] : at[-1] + 1])
        return Edit(function.file, at[0] + 1, before, re.sub(word, name, before), CERTAIN)

    def function_at(self, at: Line) -> Function | None:
        """Return the innermost one that has the line."""
        if at not in self._by_line:
            around = (f for f in self.functions if f.file == at[0] and f.first <= at[1] <= f.last)
            self._by_line[at] = min(around, key=lambda f: (not f.name, -f.first), default=None)
        return self._by_line[at]

    @cached_property
    def _by_line(self) -> dict[Line, Function | None]:
        return {}

    def statements_on(self, lines: Collection[Line]) -> Iterator[tuple[Function, Statement]]:
        """Yield each statement that has one of the lines."""
        for function in self.functions:
            for one in function.statements:
                if any((function.file, n) in lines for n in range(one.line, one.last + 1)):
                    yield function, one


def _is_near(name: str, others: Iterable[str]) -> bool:
    alike = [one for one in others if one[:1] == name[:1] and abs(len(one) - len(name)) < 3]
    return bool(alike and get_close_matches(name, alike, 1, 0.8))


def indent_of(line: str) -> str:
    """Return the white space that a line starts with."""
    return line[: len(line) - len(line.lstrip())]


def spelt_like(name: str, known: Iterable[str]) -> list[str]:
    """Return the known names of which this may be a misspelling."""
    by_lower = {other.lower(): other for other in sorted(known) if other != name}
    return [by_lower[near] for near in get_close_matches(name.lower(), by_lower, 3, 0.6)]


def one_off(number: int) -> list[tuple[int, str]]:
    """Return the numbers beside it, with their rarities. A 0 or a 1 is seldom the odd one."""
    plain = number in (0, 1)
    return [
        (RARE if plain and n not in (0, 1) else COMMON, str(n)) for n in (number + 1, number - 1)
    ]


def respelt(text: str, all_texts: Iterable[str]) -> Iterator[str]:
    """Yield a string of the code with one word spelt as the code's other strings have it."""
    counts = Counter(word for one in all_texts for word in _WORD.findall(one))
    for word in dict.fromkeys(word for word in _WORD.findall(text) if counts[word] == 1):
        for near in get_close_matches(word, [one for one in counts if one != word], 2, 0.8):
            yield text.replace(word, near, 1)
