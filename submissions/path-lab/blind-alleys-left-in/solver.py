"""Sample: blind alleys stay in the path."""

from grid_maze import Maze
from path import Path
from pathlab import EXAMPLE


def search(maze: Maze, path: Path) -> Path:
    """Grow the empty path into a route and return it. With no route, return it empty."""
    trail = [maze.find_entrance()]
    maze.mark_visited(trail[0])
    path.add(trail[0])
    while trail and not maze.is_exit(trail[-1]):
        neighbor = maze.open_neighbor(trail[-1])
        if neighbor is None:
            trail.pop()
        else:
            maze.mark_visited(neighbor)
            trail.append(neighbor)
            path.add(neighbor)
    return path if trail else Path()


def solver_main(text: str) -> None:
    """Build the maze and an empty path, search, and print the path."""
    path = search(Maze(text), Path())
    print("There is no route." if path.is_empty() else f"Route: {path}")


if __name__ == "__main__":
    solver_main(EXAMPLE)
