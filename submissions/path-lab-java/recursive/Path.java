import java.util.ArrayList;
import java.util.List;
import pathlab.Cell;

/** A route through a maze, which grows and shrinks at its end. */
public class Path {
    public List<Cell> cells = new ArrayList<>();

    /** Puts a cell on the end. */
    public void add(Cell cell) {
        cells.add(cell);
    }

    /** Takes the last cell off. */
    public void removeLast() {
        cells.remove(cells.size() - 1);
    }

    /** Returns the last cell. */
    public Cell last() {
        return cells.get(cells.size() - 1);
    }

    /** Returns whether there are no cells. */
    public boolean isEmpty() {
        return cells.isEmpty();
    }

    /** Returns all the cells, first to last. */
    @Override
    public String toString() {
        return cells.toString();
    }

    /** Adds the cells to a new path and prints it. Removes the last two and prints it again. */
    public static void pathMain(List<Cell> cells) {
        Path path = new Path();
        for (Cell cell : cells) {
            path.add(cell);
        }
        System.out.println("Path: " + path);
        path.removeLast();
        path.removeLast();
        System.out.println("Shorter: " + path);
    }

    public static void main(String[] args) {
        pathMain(List.of(new Cell(0, 0), new Cell(0, 1), new Cell(1, 1), new Cell(2, 1)));
    }
}
