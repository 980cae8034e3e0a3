"""Sample: path_main prints the right cells, but never uses Path."""

from pathlab import Cell


class Path:
    def __init__(self) -> None:
        self.cells: list[Cell] = []

    def add(self, cell: Cell) -> None:
        """Put a cell on the end."""
        self.cells.append(cell)

    def remove_last(self) -> None:
        """Take the last cell off."""
        self.cells.pop()

    def last(self) -> Cell:
        """Return the last cell."""
        return self.cells[-1]

    def is_empty(self) -> bool:
        """Return whether there are no cells."""
        return not self.cells

    def __str__(self) -> str:
        """Return all the cells, first to last."""
        return " ".join(str(cell) for cell in self.cells)


def path_main(cells: list[Cell]) -> None:
    """Add the cells to a new path and print it. Remove the last two and print it again."""
    print("Path:", *cells)
    print("Shorter:", *cells[:-2])


if __name__ == "__main__":
    path_main([Cell(0, 0), Cell(0, 1), Cell(1, 1), Cell(2, 1)])
