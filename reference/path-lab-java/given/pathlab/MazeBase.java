package pathlab;

/** The part of Maze that is written for you. Do not change this: grading uses a fresh copy. */
public class MazeBase {
    public static final String EXAMPLE = """
            S..#...
            .#.#.#.
            .#...#.
            .###.#E
            """;

    /** The cell at (r, c) is grid[r][c]. */
    public final Cell[][] grid;

    public final int height;
    public final int width;

    public MazeBase(String text) {
        String[] lines = text.strip().split("\\s+");
        height = lines.length;
        width = lines[0].length();
        grid = new Cell[height][width];
        for (int row = 0; row < height; row++) {
            for (int column = 0; column < width; column++) {
                grid[row][column] = new Cell(row, column, lines[row].charAt(column));
            }
        }
    }

    public Cell findEntrance() {
        throw new UnsupportedOperationException("findEntrance");
    }

    public boolean isExit(Cell cell) {
        throw new UnsupportedOperationException("isExit");
    }

    public Cell openNeighbor(Cell cell) {
        throw new UnsupportedOperationException("openNeighbor");
    }

    public void markVisited(Cell cell) {
        throw new UnsupportedOperationException("markVisited");
    }

    @Override
    public String toString() {
        StringBuilder text = new StringBuilder();
        for (Cell[] row : grid) {
            for (Cell cell : row) {
                text.append(cell.getSymbol());
            }
            text.append('\n');
        }
        return text.toString().strip();
    }
}
