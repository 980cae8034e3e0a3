package pathlab;

/** One square of a maze. Row 0 is at the top, and column 0 at the left. Do not change this. */
public class Cell {
    private final int row;
    private final int column;
    private final char symbol;
    private boolean visited;

    public Cell(int row, int column) {
        this(row, column, '.');
    }

    public Cell(int row, int column, char symbol) {
        this.row = row;
        this.column = column;
        this.symbol = symbol;
    }

    public int getRow() {
        return row;
    }

    public int getColumn() {
        return column;
    }

    /** Returns '#' for a wall, '.' for an open cell, 'S' for the entrance and 'E' for the exit. */
    public char getSymbol() {
        return symbol;
    }

    public boolean isWall() {
        return symbol == '#';
    }

    public boolean isVisited() {
        return visited;
    }

    public void setVisited(boolean visited) {
        this.visited = visited;
    }

    @Override
    public boolean equals(Object other) {
        return other instanceof Cell cell && row == cell.row && column == cell.column;
    }

    @Override
    public int hashCode() {
        return 1009 * row + column;
    }

    @Override
    public String toString() {
        return "(" + row + ", " + column + ")";
    }
}
