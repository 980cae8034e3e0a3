"""The true grid, and what the lab's check kinds share."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import Any, ClassVar

from grader.api import (
    COMPASS,
    Board,
    Case,
    CheckKind,
    Maze,
    Mazes,
    Node,
)

Cell = tuple[int, int]  # row, column
PLACE = {(int, int), None, str}  # the shape in which the driver describes a value
_LETTERS = {(-way.dy, way.dx): letter for letter, way in COMPASS.items()}  # by (down, across)
_PRINTED_CELL = re.compile(r"(?<![\d.])(\d{1,6}) ?(?:, *| )(?:col[a-z]*[ =:]*)?(\d{1,6})\b")


class Grid:
    def __init__(self, rows: tuple[str, ...]) -> None:
        self.rows, self.text = rows, "".join(f"{row}\n" for row in rows)
        self.symbols = {(r, c): tile for r, row in enumerate(rows) for c, tile in enumerate(row)}
        self.open = {cell: tile for cell, tile in self.symbols.items() if tile != "#"}
        self.entrance = next(cell for cell, tile in self.open.items() if tile == "S")
        self.exit = next((cell for cell, tile in self.open.items() if tile == "E"), None)
        self.route = self._shortest_route()

    def neighbors(self, cell: Cell) -> list[Cell]:
        """Return the open cells beside one."""
        around = ((cell[0] + down, cell[1] + across) for down, across in _LETTERS)
        return [near for near in around if near in self.open]

    def _shortest_route(self) -> list[Cell]:
        came_from: dict[Cell, Cell | None] = {self.entrance: None}
        waiting = [self.entrance]
        for cell in waiting:
            for near in self.neighbors(cell):
                if near not in came_from:
                    came_from[near] = cell
                    waiting.append(near)
        route, last = [], self.exit if self.exit in came_from else None
        while last:
            route.append(last)
            last = came_from[last]
        return route[::-1]

    def walk(self, cells: Iterable[Cell]) -> str:
        """Return the directions along these cells, as far as they are a walk from the entrance."""
        ways, at = [], None
        for cell in cells:
            if cell not in (self.neighbors(at) if at else [self.entrance]):
                break
            if at:
                ways.append(_LETTERS[cell[0] - at[0], cell[1] - at[1]])
            at = cell
        return "".join(ways)

    def wraps(self, a: Cell, b: Cell) -> bool:
        """Return whether b is where index -1 leads from a."""
        bottom, right = len(self.rows) - 1, len(self.rows[0]) - 1
        return (a[0] == 0 and b == (bottom, a[1])) or (a[1] == 0 and b == (a[0], right))

    def board(self, *marked: Cell, expected: Sequence[Cell] = ()) -> Board:
        """Return the grid as reports show it."""

        def doors(cell: Cell) -> str:
            ways = (_LETTERS[r - cell[0], c - cell[1]] for r, c in self.neighbors(cell))
            return f"{sum(COMPASS[way].bit for way in ways):x}" if cell in self.open else "."

        width = len(self.rows[0])
        board: Board = {
            "style": "tiles",
            "rows": ["".join(doors((r, c)) for c in range(width)) for r in range(len(self.rows))],
            "start": [*self.entrance[::-1]],
            "exit": [*self.exit[::-1]] if self.exit else None,
            "enchanted": [],
            "marked": [[c, r] for r, c in marked if (r, c) in self.symbols],
        }
        if expected:
            board["expected"] = [[column, row] for row, column in expected]
        return board


@lru_cache(maxsize=256)
def _grid_of(maze: Maze) -> tuple[Grid, Board]:
    rows = maze.as_tiles()
    if not maze.exit:  # the handout's mazes all have an E, so one is walled off beside it
        rows = tuple(f"{row}#{'#' if at else 'E'}" for at, row in enumerate(rows))
    grid = Grid(rows)
    return grid, grid.board()


def _on_grid(case: Case) -> Case:
    grid, board = _grid_of(case.data)
    return replace(case, data=grid, board=board)


def printed_cells(text: str) -> list[Cell]:
    """Return the cells that a text mentions, in order, whatever its words and layout."""
    return [(int(row), int(column)) for row, column in _PRINTED_CELL.findall(text.lower())]


class LabCheck(CheckKind):
    driver = Path(__file__).with_name("driver.py")
    other_drivers: ClassVar[Mapping[str, Path]] = {"java": driver.with_name("LabDriver.java")}


class GridCheck(LabCheck):
    """A check whose cases are mazes."""

    options: ClassVar[tuple[str, ...]] = ("mazes",)

    def __init__(self, node: Node, role: str, sections: Mapping[str, Any]) -> None:
        super().__init__(node, role, sections)
        self.catalogue = Mazes.of(node, sections)
        self.sets = self.catalogue.select(node["mazes"])

    def cases(self, seed: str | None) -> list[Case]:
        cases = map(_on_grid, self.catalogue.cases(self.sets, seed))
        return sorted(cases, key=lambda case: (case.hidden, len(case.data.open)))

    def other_case(self, name_or_file: str) -> Case | None:
        case = self.catalogue.find(name_or_file)
        return case and _on_grid(case)
