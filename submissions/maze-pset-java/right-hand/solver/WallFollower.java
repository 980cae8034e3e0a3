package solver;

import maze.Direction;
import maze.MazeSolver;
import maze.Room;

/** Sample: the right hand is on the wall. */
public class WallFollower implements MazeSolver {
    private Direction heading = Direction.NORTH;

    @Override
    public Direction visit(Room room) {
        Direction direction = heading.right();
        while (room.hasWall(direction)) {
            direction = direction.left();
        }
        heading = direction;
        return direction;
    }
}
