package maze;

import static org.junit.Assert.assertSame;
import static org.junit.Assert.assertTrue;

import org.junit.Test;
import solver.ImprovedSolver;
import solver.WallFollower;

/** The least that a JUnit grader would run for each student: far less than our rubric does. */
public class MazeTest {
    private static void solve(Maze maze, MazeSolver solver) {
        MazeGame game = new MazeGame(maze, solver);
        while (!game.step()) {
            assertTrue(game.getSteps() < 250);
        }
    }

    @Test
    public void digsAndFollowsTheWall() {
        Maze maze = new EnchantedMaze();
        maze.makeExample();
        assertSame(maze.getRoom(0, 1), maze.dig(maze.getRoom(0, 0), Direction.NORTH));
        solve(maze, new WallFollower());
    }

    @Test
    public void solvesExample3() {
        Maze maze = new EnchantedMaze();
        maze.makeExample3();
        solve(maze, new ImprovedSolver());
    }
}
