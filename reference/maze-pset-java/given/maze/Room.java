package maze;

import java.util.EnumSet;
import java.util.Objects;
import java.util.Set;

/** A square room. It knows neither its neighbours nor whether it is the exit. */
public class Room {
    protected Set<Direction> walls = EnumSet.allOf(Direction.class);
    private final int x;
    private final int y;

    /** Makes a room with four walls. */
    public Room(int x, int y) {
        this.x = x;
        this.y = y;
    }

    public int getX() {
        return x;
    }

    public int getY() {
        return y;
    }

    /** Returns whether there is a wall on that side. */
    public boolean hasWall(Direction direction) {
        return walls.contains(Objects.requireNonNull(direction, "the direction is null"));
    }

    /** Removes this room's wall on that side. The neighbour keeps its own. */
    protected void removeWall(Direction direction) {
        walls.remove(direction);
    }

    /** A room equals only itself. */
    @Override
    public boolean equals(Object other) {
        return this == other;
    }

    /** By its place, so that a set of rooms has the same order in every run. */
    @Override
    public int hashCode() {
        return 65_599 * x + y;
    }

    @Override
    public String toString() {
        return getClass().getSimpleName() + "(" + x + ", " + y + ")";
    }
}
