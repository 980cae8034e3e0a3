"""Runs in the student's process: makes the calls, and supplies stand-ins that ask the grader."""

from __future__ import annotations

import io
from collections import deque
from collections.abc import Sized
from contextlib import redirect_stdout, suppress
from itertools import islice, product
from typing import Any

from pathlab import Cell, MazeBase

Program = Any  # the plugin page lists its members

_MOST_TEXT = 100_000
_MOST_CELLS = 60_000
subject: Any = None  # the student's Maze or Path
session: Program
given_text = ""
built: list[tuple[str, object, list[int]]] = []  # each Maze and Path of a main, with its lengths


def prepare(program: Program) -> None:
    global session
    session = program


def _place(value: object) -> object:
    """Return a cell as [row, column], None as it is, and anything else as text."""
    if isinstance(value, Cell) and type(value.row) is type(value.column) is int:
        return value.row, value.column
    return None if value is None else repr(value)[:100]


def _places(cells: object) -> object:
    if isinstance(cells, list | tuple | deque):
        return [_place(cell) for cell in islice(cells, _MOST_CELLS)]
    return repr(cells)[:100]


def new_maze(program: Program, text: str) -> None:
    global subject
    subject = program.target(text)


def call_maze(
    program: Program, method: str, at: list[int] | None, visited: list[list[int]]
) -> object:
    """Return the result as a place, whether it is true, the cells now visited, and any oddity."""
    for row, column in visited:
        subject.grid[row][column].visited = True
    marking = method == "mark_visited"
    cells = [cell for row in subject.grid for cell in row] if marking else []
    symbols = [cell.symbol for cell in cells]
    result = getattr(subject, method)(*([subject.grid[at[0]][at[1]]] if at else []))
    marked = [cell for cell in cells if cell.visited]
    oddity = "symbols" if symbols != [cell.symbol for cell in cells] else None
    if isinstance(result, Cell) and not marking:
        home = subject.grid[result.row : result.row + 1]
        oddity = "copy" if home and not any(cell is result for cell in home[0]) else None
        if result.visited and [result.row, result.column] not in visited:
            oddity, result.visited = "marks", False
    for cell in (*marked, *(subject.grid[row][column] for row, column in visited)):
        cell.visited = False
    return _place(result), bool(result), _places(marked), oddity


def new_path(program: Program) -> object:
    global subject
    subject = program.target()
    return _places(subject.cells)


def set_path(program: Program, places: list[list[int]]) -> None:
    subject.cells = [Cell(row, column) for row, column in places]


def call_path(program: Program, method: str, at: list[int] | None) -> object:
    """Return the result as a place, whether it is true, its text, and the cells now."""
    result = getattr(subject, method)(*([Cell(at[0], at[1])] if at else []))
    if method == "__str__" and not isinstance(result, str):
        raise TypeError(f"__str__ must return the text, but it returned {result!r}")
    text = result[:_MOST_TEXT] if isinstance(result, str) else ""
    return _place(result), bool(result), text, _places(subject.cells)


class _OverTheCap(BaseException):
    """Ends a run that the grader has seen enough of."""


def _forward(method: str, cell: object = None) -> Any:
    if cell is not None and not isinstance(cell, Cell):
        raise TypeError(f"{method} takes a Cell, not {cell!r}")
    answer = session.ask({"call": method, "cell": _place(cell)})
    if isinstance(answer, dict):
        raise _OverTheCap
    return answer


def _needed(method: str, cell: object) -> object:
    if cell is None:
        raise TypeError(f"{method} takes a Cell, not None")
    return cell


class _WatchedCell(Cell):
    def __setattr__(self, name: str, value: object) -> None:
        super().__setattr__(name, value)
        if name == "visited":
            _forward("mark" if value else "unmark", self)


class _Maze(MazeBase):
    def __init__(self, text: str) -> None:
        if text.split() != given_text.split():
            raise ValueError("build the maze from the text that your function is given")
        MazeBase.__init__(self, text)
        for row in self.grid:
            for cell in row:
                cell.__class__ = _WatchedCell
        _forward("new_maze")

    def _cell(self, at: list[int] | None) -> Any:
        return at and self.grid[at[0]][at[1]]

    def find_entrance(self) -> Any:
        return self._cell(_forward("find_entrance"))

    def is_exit(self, cell: Cell) -> Any:
        return _forward("is_exit", _needed("is_exit", cell))

    def open_neighbor(self, cell: Cell) -> Any:
        return self._cell(_forward("open_neighbor", _needed("open_neighbor", cell)))

    def mark_visited(self, cell: Cell) -> None:
        cell.visited = True
        if type(cell) is not _WatchedCell:
            _forward("mark", cell)


class _Path:
    """The list is here, since a search may use it directly. The grader says what each call does."""

    def __init__(self) -> None:
        self.cells: list[Cell] = []


def _remote(method: str) -> Any:
    def call(self: _Path, *cells: Cell, **named: Cell) -> object:
        arguments = [_needed(method, cell) for cell in (*cells, *named.values())]
        action, constants, conversion = _forward(method, *arguments)
        result = getattr(self.cells, action)(*constants, *arguments)
        return _CONVERSIONS[conversion](result)

    return call


_CONVERSIONS: dict[str, Any] = {"": lambda result: result, "not": lambda result: not result}
for _method in ("add", "remove_last", "last", "is_empty", "__str__"):
    setattr(_Path, _method, _remote(_method))


def search(maze: Any, path: Any) -> Any:
    path.cells[:] = [maze.grid[row][column] for row, column in _forward("search")]
    return path


def _watched(name: str, kind: Any) -> type:
    """Return a subclass whose instances are noted. A path is looked at whenever it is used."""

    def new(cls: type[object], *arguments: object, **options: object) -> object:
        plain = kind.__new__ is object.__new__  # which refuses the arguments
        instance = kind.__new__(cls) if plain else kind.__new__(cls, *arguments, **options)
        built.append((name, instance, []))
        return instance

    def member(self: object, wanted: str) -> object:
        _look()
        return object.__getattribute__(self, wanted)

    members = {"__new__": new, "__module__": "your"}
    return type(name, (kind,), members | ({"__getattribute__": member} if name == "Path" else {}))


def _look() -> None:
    """Note how many cells each path has, if that has changed."""
    for _, instance, lengths in built:
        cells = object.__getattribute__(instance, "__dict__").get("cells")
        if isinstance(cells, Sized) and lengths[-1:] != [len(cells)] and len(lengths) < 1000:
            lengths.append(len(cells))


def _names(program: Program, text: object, stand_ins: bool, **others: object) -> dict[str, Any]:
    """Return the Maze and Path to use. Stand-ins also go into each of the student's modules."""
    global given_text
    given_text = str(text)
    names: dict[str, Any] = {"Maze": _Maze, "Path": _Path, **others}
    own = {
        name: value
        for module in program.modules
        for name in names
        if _is_the_students(value := vars(module).get(name))
    }
    if not stand_ins:
        return names | own
    for name in ("Maze", "Path"):
        # Their class goes behind ours, so that helpers which they added still work.
        theirs: list[Any] = [own[name]] if isinstance(own.get(name), type) else []
        names[name] = type(name, (names[name], *theirs), {"__module__": "your"})
    for module in program.modules:
        vars(module).update(names)
    return names


def run_search(program: Program, text: str, stand_ins: bool) -> object:
    names = _names(program, text, stand_ins)
    path = names["Path"]()
    result = None
    with suppress(_OverTheCap):
        result = program.target(names["Maze"](text), path)
    return {
        "done": (_places(getattr(result, "cells", result)), _places(getattr(path, "cells", None)))
    }


def run_main(program: Program, argument: str | list[list[int]], stand_ins: bool) -> object:
    built.clear()
    names = _names(program, argument, stand_ins, search=search)
    for module, name in product(program.modules, ("Maze", "Path")):
        for key, value in list(vars(module).items()):
            if value is names[name] or _is_their(name, value):
                vars(module)[key] = _watched(name, value)
    with redirect_stdout(io.StringIO()) as printed, suppress(_OverTheCap):
        program.target(argument if isinstance(argument, str) else [Cell(r, c) for r, c in argument])
    _look()
    made = [(name, lengths) for name, _, lengths in built[:100]]
    return {"done": (printed.getvalue()[-_MOST_TEXT:], made)}


def _is_their(name: str, value: object) -> bool:
    """Return whether this is the student's Maze or Path under another name."""
    theirs = isinstance(value, type) and _is_the_students(value)
    return theirs and hasattr(value, "open_neighbor" if name == "Maze" else "remove_last")


def _is_the_students(value: object) -> bool:
    home = getattr(value, "__module__", None)
    return any(module.__name__ == home for module in session.modules)
