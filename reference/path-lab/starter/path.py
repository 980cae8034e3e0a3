"""Part 2 of the handout. Try it with: python path.py"""

from pathlab import Cell


class Path:
    def __init__(self) -> None:
        self.cells: list[Cell] = []

    def add(self, cell: Cell) -> None:
        """Put a cell on the end."""
        raise NotImplementedError

    def remove_last(self) -> None:
        """Take the last cell off."""
        raise NotImplementedError

    def last(self) -> Cell:
        """Return the last cell."""
        raise NotImplementedError

    def is_empty(self) -> bool:
        """Return whether there are no cells."""
        raise NotImplementedError

    def __str__(self) -> str:
        """Return all the cells, first to last."""
        raise NotImplementedError


def path_main(cells: list[Cell]) -> None:
    """Add the cells to a new path and print it. Remove the last two and print it again."""
    raise NotImplementedError


if __name__ == "__main__":
    path_main([Cell(0, 0), Cell(0, 1), Cell(1, 1), Cell(2, 1)])
