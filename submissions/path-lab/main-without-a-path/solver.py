"""Finds a route by backtracking."""

from grid_maze import Maze
from path import Path
from pathlab import EXAMPLE


def search(maze: Maze, path: Path) -> Path:
    """Grow the empty path into a route and return it. With no route, return it empty."""
    entrance = maze.find_entrance()
    maze.mark_visited(entrance)
    path.add(entrance)
    while not path.is_empty() and not maze.is_exit(path.last()):
        neighbor = maze.open_neighbor(path.last())
        if neighbor is None:
            path.remove_last()
        else:
            maze.mark_visited(neighbor)
            path.add(neighbor)
    return path


def solver_main(text: str) -> None:
    """Build the maze and an empty path, search, and print the path."""
    path = search(Maze(text), Path())
    print("There is no route." if path.is_empty() else f"Route: {path}")


if __name__ == "__main__":
    solver_main(EXAMPLE)
