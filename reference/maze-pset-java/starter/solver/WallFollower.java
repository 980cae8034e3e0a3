package solver;

import maze.Direction;
import maze.MazeSolver;
import maze.Room;

/** Part 3 of the handout. */
public class WallFollower implements MazeSolver {
    /** Goes left if that is open, else ahead, else right, else back. */
    @Override
    public Direction visit(Room room) {
        throw new UnsupportedOperationException();
    }
}
