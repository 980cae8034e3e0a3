package solver;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import maze.Direction;
import maze.MazeSolver;
import maze.Room;

/** A solver that follows Tremaux's rule. */
public class ImprovedSolver implements MazeSolver {
    private final Map<List<Integer>, Integer> marks = new HashMap<>();
    private Direction back; // the door that we came in by

    @Override
    public Direction visit(Room room) {
        List<Direction> doors = new ArrayList<>();
        for (Direction direction : Direction.values()) {
            if (!room.hasWall(direction)) {
                doors.add(direction);
            }
        }
        Direction choice = doors.get(0);
        boolean beenHere = false;
        for (Direction door : doors) {
            beenHere |= door != back && count(room, door) > 0;
            if (count(room, door) < count(room, choice)) {
                choice = door;
            }
        }
        if (back != null && count(room, back) == 1 && beenHere) {
            choice = back;
        }
        marks.put(passage(room, choice), count(room, choice) + 1);
        back = choice.inverse();
        return choice;
    }

    private int count(Room room, Direction door) {
        return marks.getOrDefault(passage(room, door), 0);
    }

    /** Names a passage by twice its middle, which is the same from both ends. */
    private static List<Integer> passage(Room room, Direction door) {
        return List.of(2 * room.getX() + door.getDx(), 2 * room.getY() + door.getDy());
    }
}
