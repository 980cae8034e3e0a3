package solver;

import maze.Direction;
import maze.MazeSolver;
import maze.Room;

/** Sample: one file does not compile. */
public class WallFollower implements MazeSolver {
    private Direction heading = Direction.NORTH;

    @Override
    public Direction visit(Room room) {
        Direction direction = heading.left();
        while (room.hasWall(direction)) {
            direction = direction.right()
        }
        heading = direction;
        return direction;
    }
}
