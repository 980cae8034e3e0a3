"""The check kinds for the mains, which are judged by the cells that they print."""

from collections.abc import Mapping
from typing import Any

from grader.api import Case, Dice, Failure, Node, Student, Trace
from grader.core.text import tidy
from grader.path_lab.grid import Cell, Grid, GridCheck, LabCheck, printed_cells
from grader.path_lab.referee import Referee, read_cap
from grader.path_lab.search import route_flaw

_MOST_MENTIONED = 6  # cells, by a main that shows two; printing every cell shows nothing


def _output(referee: Referee, student: Student, role: str, argument: object, trace: Trace) -> str:
    try:
        text = str(referee.run(student, role, "run_main", argument, trace))
    finally:
        trace.steps = trace.cap = None
    return text


def _wrong_output(wanted: str, text: str) -> Failure:
    got = f"'{tidy(text.strip(), 150)}'" if text.strip() else "nothing"
    return Failure(f"It should print {wanted}, but it printed {got}.", "a main that prints wrongly")


class _GridMain(GridCheck):
    options = (*GridCheck.options, "cap")

    def __init__(self, node: Node, role: str, sections: Mapping[str, Any]) -> None:
        super().__init__(node, role, sections)
        self.cap = read_cap(node)

    def output(self, grid: Grid, student: Student, trace: Trace, route: list[Cell]) -> str:
        referee = Referee(grid, self.cap * len(grid.open), route)
        return _output(referee, student, self.role, grid.text, trace)


class MazeMain(_GridMain):
    def judge(self, case: Case, student: Student, trace: Trace) -> None:
        grid: Grid = case.data
        text = self.output(grid, student, trace, [])
        cells, near = set(printed_cells(text)), grid.neighbors(grid.entrance)
        if not (grid.entrance in cells and cells & set(near) and len(cells) <= _MOST_MENTIONED):
            wanted = f"the entrance, {grid.entrance}, and an open neighbor such as {near[0]}"
            raise _wrong_output(wanted, text)


class SolverMain(_GridMain):
    def judge(self, case: Case, student: Student, trace: Trace) -> None:
        grid: Grid = case.data
        text = self.output(grid, student, trace, grid.route)
        cells = printed_cells(text)
        if not grid.route:
            if grid.walk(cells):
                raise _wrong_output("no route, as there is none", text)
            return
        starts = [at for at, cell in enumerate(cells) if cell == grid.entrance][-100:]
        routes = (cells[at : at + len(grid.walk(cells[at:])) + 1] for at in starts)
        ended = (route[: route.index(grid.exit) + 1] for route in routes if grid.exit in route)
        if all(route_flaw(grid, route) for route in ended):
            raise _wrong_output(f"a route from {grid.entrance} to {grid.exit}", text)


class PathMain(LabCheck):
    options = ("cap", "cells", "removed")

    def __init__(self, node: Node, role: str, sections: Mapping[str, Any]) -> None:
        super().__init__(node, role, sections)
        self.cap = read_cap(node)
        self.length = node["cells"].integer(2, 50)
        self.removed = node["removed"].integer(1, self.length - 1)

    def cases(self, seed: str | None) -> list[Case]:
        def cells(seed: str) -> list[Cell]:
            return Dice(seed).shuffled(divmod(number, 10) for number in range(100))[: self.length]

        hidden = [Case("cells-hidden", cells(f"{seed}/cells"), True, "list of cells")]
        return [Case("cells", cells("cells")), *(hidden if seed else [])]

    def judge(self, case: Case, student: Student, trace: Trace) -> None:
        whole: list[Cell] = case.data
        short = whole[: -self.removed]
        text = _output(Referee(None, self.cap * len(whole)), student, self.role, whole, trace)
        cells = printed_cells(text)
        # Of each print-out of the path, how many cells it has.
        lengths = [
            next(
                (n for n, cell in enumerate(whole) if cells[at + n : at + n + 1] != [cell]),
                len(whole),
            )
            for at, first in enumerate(cells)
            if first == whole[0]
        ]
        if len(whole) not in lengths or lengths[-1] != len(short):
            raise _wrong_output(f"{whole} and then {short}", text)
