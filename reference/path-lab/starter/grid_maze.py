"""Part 1 of the handout. Try it with: python grid_maze.py"""

from pathlab import EXAMPLE, Cell, MazeBase


class Maze(MazeBase):
    def find_entrance(self) -> Cell:
        """Return the cell whose symbol is S."""
        raise NotImplementedError

    def is_exit(self, cell: Cell) -> bool:
        """Return whether the cell is the exit."""
        raise NotImplementedError

    def open_neighbor(self, cell: Cell) -> Cell | None:
        """Return a cell beside this one that is neither a wall nor visited, or None."""
        raise NotImplementedError

    def mark_visited(self, cell: Cell) -> None:
        """Mark the cell as visited."""
        raise NotImplementedError


def maze_main(text: str) -> None:
    """Build the maze, then print its entrance and an open neighbor of the entrance."""
    raise NotImplementedError


if __name__ == "__main__":
    maze_main(EXAMPLE)
