import pathlab.Cell;
import pathlab.MazeBase;

/** Finds a route by backtracking. */
public class Solver {
    /** Grows the empty path into a route and returns it. With no route, returns it empty. */
    public static Path search(Maze maze, Path path) {
        Cell entrance = maze.findEntrance();
        maze.markVisited(entrance);
        path.add(entrance);
        while (!path.isEmpty() && !maze.isExit(path.last())) {
            Cell neighbor = maze.openNeighbor(path.last());
            if (neighbor == null) {
                path.removeLast();
            } else {
                maze.markVisited(neighbor);
                path.add(neighbor);
            }
        }
        if (!path.isEmpty()) {
            path.removeLast();
        }
        return path;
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
