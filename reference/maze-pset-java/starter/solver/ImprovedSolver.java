package solver;

import maze.Direction;
import maze.MazeSolver;
import maze.Room;

/** Part 4 of the handout. */
public class ImprovedSolver implements MazeSolver {
    /** Chooses a passage by Tremaux's rule. */
    @Override
    public Direction visit(Room room) {
        throw new UnsupportedOperationException();
    }
}
