package maze;

import java.util.ArrayList;
import java.util.List;

/** A set of rooms, no two at the same coordinates. It starts with one, at (0, 0). */
public class Maze {
    protected List<Room> rooms = new ArrayList<>();
    private Room exit;

    @SuppressWarnings("this-escape") // a subclass's factory is meant to make the first room
    public Maze() {
        newRoom(0, 0);
    }

    /** Opens the wall on that side of the room, and returns the room behind it. */
    public Room dig(Room room, Direction direction) {
        throw new UnsupportedOperationException("dig");
    }

    /** The factory method: builds a room. Either it or its caller adds that to `rooms`. */
    protected Room createRoom(int x, int y) {
        return new Room(x, y);
    }

    /** Returns the room at (x, y), or null. */
    public Room getRoom(int x, int y) {
        for (Room room : rooms) {
            if (room.getX() == x && room.getY() == y) {
                return room;
            }
        }
        return null;
    }

    /** Returns this maze's room at the place of the given one, or null. */
    public Room getRoom(Room room) {
        return getRoom(room.getX(), room.getY());
    }

    public Room getExit() {
        return exit;
    }

    protected void setExit(Room room) {
        exit = room;
    }

    /** Turns a new maze into example 1. */
    public void makeExample() {
        copy(EXAMPLE1);
    }

    /** Turns a new maze into example 2. */
    public void makeExample2() {
        copy(EXAMPLE2);
    }

    /** Turns a new maze into example 3. */
    public void makeExample3() {
        copy(EXAMPLE3);
    }

    private Room newRoom(int x, int y) {
        Room room = createRoom(x, y);
        if (!rooms.contains(room)) {
            rooms.add(room);
        }
        return room;
    }

    private void copy(String drawing) {
        String[] lines = drawing.split("\n");
        for (int y = 0; y < lines.length / 2; y++) {
            for (int x = 0; x < lines[0].length() / 4; x++) {
                Room room = getRoom(x, y) != null ? getRoom(x, y) : newRoom(x, y);
                int row = lines.length - 2 * y - 2;
                int column = 4 * x + 2;
                for (Direction way : Direction.values()) {
                    if (lines[row - way.getDy()].charAt(column + 2 * way.getDx()) == ' ') {
                        room.removeWall(way);
                    }
                }
                if (lines[row].charAt(column) == 'E') {
                    setExit(room);
                }
            }
        }
    }

    // S is the start, E is the exit, and north is up.
    private static final String EXAMPLE1 = """
        +---+---+---+
        |           |
        +   +   +   +
        |   |   |   |
        +   +---+   +
        | S       E |
        +---+---+---+
        """;

    private static final String EXAMPLE2 = """
        +---+---+---+---+---+---+
        |           |           |
        +   +---+---+---+---+   +
        |   |               |   |
        +   +   +   +   +   +   +
        |             E         |
        +   +   +   +   +   +   +
        |   |               |   |
        +   +---+---+---+---+   +
        | S         |           |
        +---+---+---+---+---+---+
        """;

    private static final String EXAMPLE3 = """
        +---+---+---+---+---+---+---+---+---+---+---+---+
        |               |       |   |       |   |       |
        +---+   +   +   +   +---+   +---+   +   +   +---+
        |       |           |                           |
        +---+---+   +---+   +   +   +---+   +   +---+   +
        |               |                               |
        +   +   +   +   +---+   +   +---+   +---+---+   +
        |           |       |       |       |       |   |
        +   +   +   +   +   +---+   +   +---+   +---+   +
        |               |                       |       |
        +   +   +---+   +   +   +   +   +   +   +   +   +
        |   |       |   |   | E                 |       |
        +   +---+   +---+   +   +   +   +   +---+   +   +
        |       |   |   |   |           |   |           |
        +---+   +---+   +   +   +---+   +---+   +---+   +
        |   |                   |                       |
        +   +   +   +---+---+   +---+   +---+   +---+   +
        |   |   |       |       |   |       |           |
        +   +   +   +---+   +   +---+   +   +   +---+---+
        |                           |           |   |   |
        +   +   +   +   +---+---+   +   +   +   +---+---+
        |       |   |                   |               |
        +   +   +---+   +   +   +---+   +---+   +   +   +
        | S |           |       |       |   |           |
        +---+---+---+---+---+---+---+---+---+---+---+---+
        """;
}
