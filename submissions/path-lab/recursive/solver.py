"""Sample: one recursive call for each cell."""

from grid_maze import Maze
from path import Path
from pathlab import EXAMPLE


def search(maze: Maze, path: Path) -> Path:
    """Grow the empty path into a route and return it. With no route, return it empty."""

    def extend(cell):
        maze.mark_visited(cell)
        path.add(cell)
        if maze.is_exit(cell):
            return True
        while (neighbor := maze.open_neighbor(cell)) is not None:
            if extend(neighbor):
                return True
        path.remove_last()
        return False

    extend(maze.find_entrance())
    return path


def solver_main(text: str) -> None:
    """Build the maze and an empty path, search, and print the path."""
    path = search(Maze(text), Path())
    print("There is no route." if path.is_empty() else f"Route: {path}")


if __name__ == "__main__":
    solver_main(EXAMPLE)
