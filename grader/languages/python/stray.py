"""Decides which top-level statements to leave out, so that the classes around them count."""

import ast
from collections.abc import Iterator

from grader.core.checks import Failure
from grader.core.faults import Frame
from grader.core.submission import Discovery

_DEFINING = (
    ast.Import,
    ast.ImportFrom,
    ast.ClassDef,
    ast.FunctionDef,
    ast.Assign,
    ast.AnnAssign,
)


class LeftOut:
    def __init__(self, found: Discovery, notes: list[str]) -> None:
        self.found, self.notes = found, notes
        self.indexes: dict[str, list[int]] = {}  # file -> top-level statements
        self.causes: dict[str, Failure] = {}  # a name that was never bound -> why
        self._costly: set[tuple[str, str]] = set()  # the file and text of each

    def add_culprit(self, frames: list[Frame], failure: Failure) -> bool:
        """Leave out the statement that was running, and return whether there was one."""
        running = [frame for frame in frames if frame[2] == "<module>"]
        if not running:
            return False
        file, line, _ = running[-1]
        for index, node in reversed(list(self._remaining(file))):
            first = min(part.lineno for part in (node, *getattr(node, "decorator_list", ())))
            if first <= line <= (node.end_lineno or 0):
                if failure.cause and failure.cause.fatal:
                    self.add_costly(file, index)
                else:
                    self.indexes.setdefault(file, []).append(index)
                if failure not in self.causes.values():  # not just a result of an earlier one
                    self._note(file, node, failure)
                self.causes.update(dict.fromkeys(_names_bound(node), failure))
                return True
        return False

    def add_all_stray(self, file: str, failure: Failure) -> bool:
        """Leave out all that defines nothing, from the last culprit on. Return whether any was."""
        last = max(self.indexes.get(file, [0]))
        stray = [(at, node) for at, node in self._remaining(file) if at >= last and _is_stray(node)]
        for index, _ in stray:
            self.add_costly(file, index)
        if stray:
            self._note(file, stray[0][1], failure)
        return bool(stray)

    def stray_at(self, lines: list[tuple[str, int]]) -> list[tuple[str, int]]:
        """Return the file and index of each statement at these lines that defines nothing."""
        statements = (
            (file, index)
            for file, line in lines
            for index, node in self._remaining(file)
            if node.lineno <= line <= (node.end_lineno or 0) and not isinstance(node, _DEFINING[:4])
        )
        return list(dict.fromkeys(statements))

    def add_costly(self, file: str, index: int) -> None:
        """Leave out a statement that takes long or ends the process."""
        self.indexes.setdefault(file, []).append(index)
        self._costly.add((file, self._text(file, index)))

    def put_back(self, file: str, index: int) -> None:
        """Undo `add_costly`."""
        self.indexes[file].remove(index)
        self._costly.discard((file, self._text(file, index)))

    def add_costly_of(self, other: "LeftOut") -> None:
        """Leave out what was costly in another version of the work, wherever it is unchanged."""
        for file in {file for file, _ in other._costly}:
            for index, _ in list(self._remaining(file)):
                if (file, self._text(file, index)) in other._costly:
                    self.add_costly(file, index)

    def _text(self, file: str, index: int) -> str:
        node = self.found.trees[file].body[index]
        return "\n".join(self.found.files[file].split("\n")[node.lineno - 1 : node.end_lineno])

    def _remaining(self, file: str) -> Iterator[tuple[int, ast.stmt]]:
        body = self.found.trees[file].body if file in self.found.trees else []
        return (pair for pair in enumerate(body) if pair[0] not in self.indexes.get(file, ()))

    def _note(self, file: str, node: ast.stmt, failure: Failure) -> None:
        where = self.found.where(file, node.lineno)
        if (failure.file, failure.line) == (file, node.lineno):
            self.notes.append(f"{failure.message} This top-level statement was left out.")
        else:
            quote = self.found.line(file, node.lineno)
            self.notes.append(f"{where}: top-level `{quote}` was left out. {failure.message}")


def _is_stray(node: ast.stmt) -> bool:
    if isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant):
        return False
    holds_definition = any(isinstance(inner, _DEFINING[:4]) for inner in ast.walk(node))
    return not isinstance(node, _DEFINING) and not holds_definition


def _names_bound(node: ast.stmt) -> list[str]:
    if isinstance(node, ast.ClassDef | ast.FunctionDef):
        return [node.name]
    names = []
    for inner in ast.walk(node):
        if isinstance(inner, ast.alias):  # a star stands for any name
            names.append((inner.asname or inner.name).partition(".")[0])
        elif isinstance(inner, ast.Name) and isinstance(inner.ctx, ast.Store):
            names.append(inner.id)
        elif isinstance(inner, ast.ClassDef | ast.FunctionDef):
            names.append(inner.name)
    return names
