import pathlab.Cell;
import pathlab.MazeBase;

/** Finds a route by backtracking. */
public class Solver {
    /** Grows the empty path into a route and returns it. With no route, returns it empty. */
    public static Path search(Maze maze, Path path) {
        leadsOut(maze, path, maze.findEntrance());
        return path;
    }

    private static boolean leadsOut(Maze maze, Path path, Cell cell) {
        maze.markVisited(cell);
        path.add(cell);
        if (maze.isExit(cell)) {
            return true;
        }
        for (Cell next = maze.openNeighbor(cell); next != null; next = maze.openNeighbor(cell)) {
            if (leadsOut(maze, path, next)) {
                return true;
            }
        }
        path.removeLast();
        return false;
    }

    /** Builds the maze and an empty path, searches, and prints the path. */
    public static void solverMain(String text) {
        Path path = search(new Maze(text), new Path());
        System.out.println(path.isEmpty() ? "There is no route." : "Route: " + path);
    }

    public static void main(String[] args) {
        solverMain(MazeBase.EXAMPLE);
    }
}
