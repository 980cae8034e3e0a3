package maze;

/** One solver's walk through one maze, from (0, 0). */
public class MazeGame {
    private final Maze maze;
    private final MazeSolver solver;
    private Room currentRoom;
    private int steps;

    public MazeGame(Maze maze, MazeSolver solver) {
        this.maze = maze;
        this.solver = solver;
        this.currentRoom = maze.getRoom(0, 0);
    }

    /** Asks the solver once, and returns whether the exit is reached. A bump costs a step. */
    public boolean step() {
        if (currentRoom != maze.getExit()) {
            Direction way = solver.visit(currentRoom);
            steps++;
            if (!currentRoom.hasWall(way)) {
                currentRoom = maze.getRoom(currentRoom.getX() + way.getDx(), currentRoom.getY() + way.getDy());
            }
        }
        return currentRoom == maze.getExit();
    }

    public Room getCurrentRoom() {
        return currentRoom;
    }

    public int getSteps() {
        return steps;
    }
}
