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
        throw new UnsupportedOperationException();
    }

    /** Returns whether the cell is the exit. */
    @Override
    public boolean isExit(Cell cell) {
        throw new UnsupportedOperationException();
    }

    /** Returns a cell beside this one that is neither a wall nor visited, or null. */
    @Override
    public Cell openNeighbor(Cell cell) {
        throw new UnsupportedOperationException();
    }

    /** Marks the cell as visited. */
    @Override
    public void markVisited(Cell cell) {
        throw new UnsupportedOperationException();
    }

    /** Builds the maze, then prints its entrance and an open neighbor of the entrance. */
    public static void mazeMain(String text) {
        throw new UnsupportedOperationException();
    }

    public static void main(String[] args) {
        mazeMain(EXAMPLE);
    }
}
