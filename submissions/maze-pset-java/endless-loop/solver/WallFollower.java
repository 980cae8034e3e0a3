package solver;

import maze.Direction;
import maze.MazeSolver;
import maze.Room;

/** Sample: a loop never ends. */
public class WallFollower implements MazeSolver {
    private Direction heading = Direction.NORTH;

    @Override
    public Direction visit(Room room) {
        Direction direction = heading.left();
        while (room.hasWall(direction)) {
            direction.right();
        }
        heading = direction;
        return direction;
    }
}
