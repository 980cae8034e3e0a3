package solver;

import maze.Direction;
import maze.MazeSolver;
import maze.Room;

/** A solver that keeps its left hand on the wall. */
public class WallFollower implements MazeSolver {
    private Direction heading = Direction.NORTH;

    @Override
    public Direction visit(Room room) {
        Direction direction = heading.left();
        while (room.hasWall(direction)) {
            direction = direction.right();
        }
        heading = direction;
        return direction;
    }
}
