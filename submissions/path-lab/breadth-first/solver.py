"""Sample: a shortest route, found in the grid itself."""

from grid_maze import Maze
from path import Path
from pathlab import EXAMPLE


def search(maze: Maze, path: Path) -> Path:
    """Grow the empty path into a route and return it. With no route, return it empty."""
    waiting = [maze.find_entrance()]
    came_from = {waiting[0]: None}
    for cell in waiting:
        if maze.is_exit(cell):
            while cell is not None:
                path.cells.insert(0, cell)
                cell = came_from[cell]
            break
        for down, across in ((0, -1), (1, 0), (0, 1), (-1, 0)):
            row, column = cell.row + down, cell.column + across
            if 0 <= row < maze.height and 0 <= column < maze.width:
                near = maze.grid[row][column]
                if not near.is_wall and near not in came_from:
                    came_from[near] = cell
                    waiting.append(near)
    return path


def solver_main(text: str) -> None:
    """Build the maze and an empty path, search, and print the path."""
    path = search(Maze(text), Path())
    print("There is no route." if path.is_empty() else f"Route: {path}")


if __name__ == "__main__":
    solver_main(EXAMPLE)
