import pathlab.Cell;
import pathlab.MazeBase;

/** A maze of wall and open cells. */
public class Maze extends MazeBase {
    public Maze(String text) {
        super(text);
    }

    /** Returns the cell whose symbol is S. */
    @Override
    public Cell findEntrance() {
        for (int row = 0; row < height; row++) {
            for (int column = 0; column < width; column++) {
                if (grid[row][column].getSymbol() == 'S') {
                    return grid[row][column];
                }
            }
        }
        return null;
    }

    /** Returns whether the cell is the exit. */
    @Override
    public boolean isExit(Cell cell) {
        return cell.getSymbol() == 'E';
    }

    /** Returns a cell beside this one that is neither a wall nor visited, or null. */
    @Override
    public Cell openNeighbor(Cell cell) {
        for (int[] step : new int[][] {{-1, 0}, {0, 1}, {1, 0}, {0, -1}}) {
            int row = cell.getRow() + step[0];
            int column = cell.getColumn() + step[1];
            if (row >= 0 && row < height && column >= 0 && column < width) {
                Cell neighbor = grid[row][column];
                if (!neighbor.isWall() && !neighbor.isVisited()) {
                    return neighbor;
                }
            }
        }
        return null;
    }

    /** Marks the cell as visited. */
    @Override
    public void markVisited(Cell cell) {
        cell.setVisited(true);
    }

    /** Builds the maze, then prints its entrance and an open neighbor of the entrance. */
    public static void mazeMain(String text) {
        Maze maze = new Maze(text);
        Cell entrance = maze.findEntrance();
        System.out.println("Entrance: " + entrance);
        System.out.println("Open neighbor: " + maze.openNeighbor(entrance));
    }

    public static void main(String[] args) {
        mazeMain(EXAMPLE);
    }
}
