package solver;

import maze.Direction;
import maze.MazeSolver;
import maze.Room;

/** Sample: the first heading is never set. */
public class WallFollower implements MazeSolver {
    private Direction heading;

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
