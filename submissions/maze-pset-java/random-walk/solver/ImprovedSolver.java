package solver;

import maze.Direction;
import maze.MazeSolver;
import maze.Room;

/** Sample: a random walk. */
public class ImprovedSolver implements MazeSolver {
    @Override
    public Direction visit(Room room) {
        Direction way;
        do {
            way = Direction.values()[(int) (Math.random() * 4)];
        } while (room.hasWall(way));
        return way;
    }
}
