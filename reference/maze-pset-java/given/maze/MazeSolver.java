package maze;

/** Walks a maze one room at a time. It is built by a constructor that takes nothing. */
public interface MazeSolver {
    /** Returns the direction in which to leave the room. */
    Direction visit(Room r);
}
