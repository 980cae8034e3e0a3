package maze;

/** Part 1 of the handout. Part 2, dig, is in Maze.java. */
public class EnchantedMaze extends Maze {
    /** Builds an EnchantedRoom and returns it. */
    @Override
    protected Room createRoom(int x, int y) {
        throw new UnsupportedOperationException();
    }
}
