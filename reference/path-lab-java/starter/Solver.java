import pathlab.Cell;
import pathlab.MazeBase;

/** Finds a route by backtracking. */
public class Solver {
    /** Grows the empty path into a route and returns it. With no route, returns it empty. */
    public static Path search(Maze maze, Path path) {
        throw new UnsupportedOperationException();
    }

    /** Builds the maze and an empty path, searches, and prints the path. */
    public static void solverMain(String text) {
        throw new UnsupportedOperationException();
    }

    public static void main(String[] args) {
        solverMain(MazeBase.EXAMPLE);
    }
}
