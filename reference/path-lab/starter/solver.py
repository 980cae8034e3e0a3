"""Part 3 of the handout. Try it with: python solver.py"""

from grid_maze import Maze
from path import Path
from pathlab import EXAMPLE


def search(maze: Maze, path: Path) -> Path:
    """Grow the empty path into a route and return it. With no route, return it empty."""
    raise NotImplementedError


def solver_main(text: str) -> None:
    """Build the maze and an empty path, search, and print the path."""
    raise NotImplementedError


if __name__ == "__main__":
    solver_main(EXAMPLE)
