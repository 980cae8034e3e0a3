"""Sample: the entrance is not looked for in the last column."""

from pathlab import EXAMPLE, Cell, MazeBase


class Maze(MazeBase):
    def find_entrance(self) -> Cell:
        """Return the cell whose symbol is S."""
        return next(cell for row in self.grid for cell in row[:-1] if cell.symbol == "S")

    def is_exit(self, cell: Cell) -> bool:
        """Return whether the cell is the exit."""
        return cell.symbol == "E"

    def open_neighbor(self, cell: Cell) -> Cell | None:
        """Return a cell beside this one that is neither a wall nor visited, or None."""
        for down, across in ((-1, 0), (0, 1), (1, 0), (0, -1)):
            row, column = cell.row + down, cell.column + across
            if 0 <= row < self.height and 0 <= column < self.width:
                neighbor = self.grid[row][column]
                if not neighbor.is_wall and not neighbor.visited:
                    return neighbor
        return None

    def mark_visited(self, cell: Cell) -> None:
        """Mark the cell as visited."""
        cell.visited = True


def maze_main(text: str) -> None:
    """Build the maze, then print its entrance and an open neighbor of the entrance."""
    maze = Maze(text)
    entrance = maze.find_entrance()
    print("Entrance:", entrance)
    print("Open neighbor:", maze.open_neighbor(entrance))


if __name__ == "__main__":
    maze_main(EXAMPLE)
