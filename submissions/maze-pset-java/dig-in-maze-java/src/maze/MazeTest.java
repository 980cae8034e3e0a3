package maze;

import org.junit.Test;

public class MazeTest {
    @Test
    public void unfinished() {
        new Maze().
    }
}
