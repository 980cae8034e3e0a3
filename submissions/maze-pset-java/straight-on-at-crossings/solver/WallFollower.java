package solver;

import maze.Direction;
import maze.MazeSolver;
import maze.Room;

/** Sample: it goes straight on in a room with no walls. */
public class WallFollower implements MazeSolver {
    private Direction heading = Direction.NORTH;

    @Override
    public Direction visit(Room room) {
        Direction direction = heading.left();
        if (java.util.Arrays.stream(Direction.values()).noneMatch(room::hasWall)) {
            return heading;
        }
        while (room.hasWall(direction)) {
            direction = direction.right();
        }
        heading = direction;
        return direction;
    }
}
