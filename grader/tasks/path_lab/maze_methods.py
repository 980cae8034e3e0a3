"""The check kind `grid-method`: one method of the student's Maze, against the true grid."""

from collections.abc import Mapping
from typing import Any

from grader.api import (
    Case,
    Failure,
    Node,
    Student,
    Trace,
    quote,
)
from grader.tasks.path_lab.grid import PLACE, Cell, Grid, GridCheck
from grader.tasks.path_lab.spelling import spelt

_METHODS = ("find_entrance", "is_exit", "open_neighbor", "mark_visited")
_MOST_MARKED = 10  # cells tried with mark_visited, since each try looks over the whole grid
_ODDITIES = {
    "copy": (
        "returned a new Cell. Return the one in the grid, or marks will land on the copy.",
        "a copy of a cell returned",
    ),
    "marks": (
        "marked a cell visited. It should only look; the search marks.",
        "looking marks a cell",
    ),
    "symbols": ("changed a symbol in the grid. Set only `visited`.", "the grid changed"),
}
WRAPPED = "index -1 wrapping round to the far edge"


class GridMethod(GridCheck):
    options = (*GridCheck.options, "method")

    def __init__(self, node: Node, role: str, sections: Mapping[str, Any]) -> None:
        super().__init__(node, role, sections)
        self.method = node["method"].choice(_METHODS)

    def judge(self, case: Case, student: Student, trace: Trace) -> None:
        grid: Grid = case.data
        student.start(self.role)
        cell, name = grid.entrance, spelt(self.method, student)
        came: object = None
        made = False
        expected: list[Cell] = []
        try:
            student.ask("new_maze", grid.text)
            made = True
            if self.method == "find_entrance":
                expected = [cell]
                if (came := self._call(student, None)[0]) != cell:
                    message = f"{name}() returned {_shown(came, student)}; the entrance is {cell}."
                    raise Failure(message, "the entrance not found")
            elif self.method == "is_exit":
                for cell in grid.symbols:
                    if (said := self._call(student, cell)[1]) != (cell == grid.exit):
                        was = spelt(said, student)
                        message = f"{name} for {cell} was {was}, but the exit is {grid.exit}."
                        raise Failure(message, "the exit not recognised")
            elif self.method == "open_neighbor":
                for cell in grid.open:
                    expected = grid.neighbors(cell)
                    self._use_up_neighbors(student, grid, cell)
            else:
                for cell in list(grid.open)[:_MOST_MARKED]:
                    if (marked := self._call(student, cell)[2]) != [list(cell)]:
                        message = f"After {name} for {cell}, `visited` is set on "
                        message += f"{len(marked)} cells. It should be set on just that one."
                        raise Failure(message, "cells not marked")
        except Failure as failure:
            asked = [] if self.method == "find_entrance" else [cell]
            trace.board = grid.board(
                *([came] if isinstance(came, tuple) else asked), expected=expected
            )
            is_stub = failure.raised(spelt("NotImplementedError", student))
            if asked and made and failure.cause and not is_stub:
                advised = failure.advised(
                    f"That was in {name} for {cell}, the marked cell.", root=failure.message
                )
                raise advised from None
            raise
        finally:
            trace.printed = student.take_printed()

    def _call(
        self, student: Student, cell: Cell | None, visited: tuple[Cell, ...] = ()
    ) -> tuple[Any, bool, list[Any]]:
        shape = (PLACE, bool, [PLACE], {None, *_ODDITIES})
        answer = student.ask("call_maze", self.method, cell, visited, expect=shape)
        result, true, marked, oddity = answer
        if oddity:
            words, mistake = _ODDITIES[oddity]
            raise Failure(f"{spelt(self.method, student)} {words}", mistake)
        return tuple(result) if isinstance(result, list) else result, true, marked

    def _use_up_neighbors(self, student: Student, grid: Grid, cell: Cell) -> None:
        """Ask again and again, marking each answer, until there should be none."""
        left = grid.neighbors(cell)
        visited: tuple[Cell, ...] = ()
        while (found := self._call(student, cell, visited)[0]) in left:
            left.remove(found)
            visited += (found,)
        if found is None and not left:
            return
        call = f"{spelt(self.method, student)} for {cell} returned {_shown(found, student)}"
        if found is None:
            raise Failure(f"{call}, but {left[0]} is open and not visited.", "a neighbor missed")
        if found in visited:
            raise Failure(f"{call}, which is visited.", "a visited cell offered")
        if isinstance(found, tuple) and grid.wraps(cell, (found[0], found[1])):
            raise Failure(f"{call}, on the far edge. Index -1 wraps round: test for it.", WRAPPED)
        raise Failure(f"{call}, which is not an open cell beside it.", "not an open neighbor")


def _shown(value: object, student: Student) -> str:
    return f"{quote(value)} (not a Cell)" if isinstance(value, str) else spelt(value, student)
