"""The package that you are given. Do not change it: grading uses a fresh copy."""

from __future__ import annotations

__all__ = ["EXAMPLE", "Cell", "MazeBase"]

EXAMPLE = """\
S..#...
.#.#.#.
.#...#.
.###.#E
"""


class Cell:
    """One square of a maze. Row 0 is at the top, and column 0 at the left."""

    def __init__(self, row: int, column: int, symbol: str = ".") -> None:
        self.row = row
        self.column = column
        self.symbol = symbol  # "#" a wall, "." open, "S" the entrance, "E" the exit
        self.visited = False

    @property
    def is_wall(self) -> bool:
        return self.symbol == "#"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Cell) and (self.row, self.column) == (other.row, other.column)

    def __hash__(self) -> int:
        return hash((self.row, self.column))

    def __repr__(self) -> str:
        return f"({self.row}, {self.column})"


class MazeBase:
    """The part of `Maze` that is written for you. The cell at (r, c) is `grid[r][c]`."""

    def __init__(self, text: str) -> None:
        self.grid = [
            [Cell(row, column, symbol) for column, symbol in enumerate(line)]
            for row, line in enumerate(text.split())
        ]
        self.height = len(self.grid)
        self.width = len(self.grid[0])

    def __str__(self) -> str:
        return "\n".join("".join(cell.symbol for cell in row) for row in self.grid)

    def find_entrance(self) -> Cell:
        raise NotImplementedError("find_entrance")

    def is_exit(self, cell: Cell) -> bool:
        raise NotImplementedError("is_exit")

    def open_neighbor(self, cell: Cell) -> Cell | None:
        raise NotImplementedError("open_neighbor")

    def mark_visited(self, cell: Cell) -> None:
        raise NotImplementedError("mark_visited")
