package maze;

/** A compass direction. North is y + 1 and east is x + 1. */
public enum Direction {
    NORTH("North", 0, 1),
    EAST("East", 1, 0),
    SOUTH("South", 0, -1),
    WEST("West", -1, 0);

    private final String title;
    private final int dx;
    private final int dy;

    Direction(String title, int dx, int dy) {
        this.title = title;
        this.dx = dx;
        this.dy = dy;
    }

    /** Returns the direction a quarter turn to the left. */
    public Direction left() {
        return turned(3);
    }

    /** Returns the direction a quarter turn to the right. */
    public Direction right() {
        return turned(1);
    }

    /** Returns the opposite direction. */
    public Direction inverse() {
        return turned(2);
    }

    public int getDx() {
        return dx;
    }

    public int getDy() {
        return dy;
    }

    @Override
    public String toString() {
        return title;
    }

    private Direction turned(int quarters) {
        return values()[(ordinal() + quarters) % 4];
    }
}
