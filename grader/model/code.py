"""What can be told of a student's code without running it, in any language."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple, Protocol

if TYPE_CHECKING:
    from grader.model.checks import Failure

Line = tuple[str, int]  # a file of the work, and a number in it


class Code(Protocol):
    """The code that is graded, with the student's own helpers that it uses."""

    def require_work(self) -> None:
        """Raise Failure if it only holds the place of an answer."""

    def import_of(self, module: str) -> Line | None:
        """Return where a module or package, or a part of one, is first imported or used."""

    def use_of(self, function: str) -> Line | None:
        """Return where a function or method that is not the student's own is first used."""

    def calls(self, function: str) -> bool:
        """Return whether something that the graded names lead to calls it."""

    def recursive_call(self) -> Line | None:
        """Return a call, among those, that can lead back to the function that makes it."""


class CompileError(NamedTuple):
    file: str  # "" if it has none
    line: int
    position: int  # in the file, as the compiler counts
    code: str  # the compiler's name for this sort of error
    text: str
    failure: Failure | None = None  # unless it is in a file of the course

    @property
    def summary(self) -> str:
        """The text on one line. javac goes on with a symbol's name, and then with its place."""
        text = ", ".join(" ".join(part.split()) for part in self.text.split("\n")[:2])
        return text.replace("symbol, symbol:", "symbol:").replace(";, ", "; ")
