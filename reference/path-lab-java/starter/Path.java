import java.util.ArrayList;
import java.util.List;
import pathlab.Cell;

/** A route through a maze, which grows and shrinks at its end. */
public class Path {
    public List<Cell> cells = new ArrayList<>();

    /** Puts a cell on the end. */
    public void add(Cell cell) {
        throw new UnsupportedOperationException();
    }

    /** Takes the last cell off. */
    public void removeLast() {
        throw new UnsupportedOperationException();
    }

    /** Returns the last cell. */
    public Cell last() {
        throw new UnsupportedOperationException();
    }

    /** Returns whether there are no cells. */
    public boolean isEmpty() {
        throw new UnsupportedOperationException();
    }

    /** Returns all the cells, first to last. */
    @Override
    public String toString() {
        throw new UnsupportedOperationException();
    }

    /** Adds the cells to a new path and prints it. Removes the last two and prints it again. */
    public static void pathMain(List<Cell> cells) {
        throw new UnsupportedOperationException();
    }

    public static void main(String[] args) {
        pathMain(List.of(new Cell(0, 0), new Cell(0, 1), new Cell(1, 1), new Cell(2, 1)));
    }
}
