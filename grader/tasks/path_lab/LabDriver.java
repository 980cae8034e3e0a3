package mazegrader.drivers;

import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import mazegrader.Program;
import mazegrader.StandIns;
import pathlab.Cell;
import pathlab.MazeBase;

/** Runs in the student's JVM: makes the calls, and supplies stand-ins that ask the grader, as driver.py does. */
public final class LabDriver {
    static final String STAND_IN_FOR_maze = """
        public class Maze extends pathlab.MazeBase {
            public Maze(String text) { super(text); }
            public pathlab.Cell findEntrance() { return super.findEntrance(); }
            public boolean isExit(pathlab.Cell cell) { return super.isExit(cell); }
            public pathlab.Cell openNeighbor(pathlab.Cell cell) { return super.openNeighbor(cell); }
            public void markVisited(pathlab.Cell cell) { super.markVisited(cell); }
        }
        """;
    static final String STAND_IN_FOR_path = """
        public class Path {
            public java.util.List<pathlab.Cell> cells = new java.util.ArrayList<>();
            public void add(pathlab.Cell cell) { throw new UnsupportedOperationException("add"); }
            public void removeLast() { throw new UnsupportedOperationException("removeLast"); }
            public pathlab.Cell last() { throw new UnsupportedOperationException("last"); }
            public boolean isEmpty() { throw new UnsupportedOperationException("isEmpty"); }
            public String toString() { return super.toString(); }
        }
        """;
    static final String STAND_IN_FOR_search = """
        class Solver {
            static Path search(Maze maze, Path path) { return path; }
        }
        """;

    private static final int MOST_TEXT = 100_000;
    private static final int MOST_CELLS = 60_000;
    private static final Map<String, String> IN_JAVA = Map.of(
            "find_entrance", "findEntrance", "is_exit", "isExit", "open_neighbor", "openNeighbor",
            "mark_visited", "markVisited", "remove_last", "removeLast", "is_empty", "isEmpty", "__str__", "toString");

    private static Object subject; // the student's Maze or Path

    private LabDriver() {}

    public static void newMaze(Program program, String text) throws ReflectiveOperationException {
        subject = mazeOf(program.target(), text);
    }

    /** Returns the result as a place, whether it is true, the cells now visited, and any oddity. */
    public static Object callMaze(Program program, String method, List<Integer> at, List<List<Integer>> visited)
            throws ReflectiveOperationException {
        Cell[][] grid = ((MazeBase) subject).grid;
        List<Cell> before = new ArrayList<>();
        for (List<Integer> place : visited) {
            before.add(grid[place.get(0)][place.get(1)]);
            grid[place.get(0)][place.get(1)].setVisited(true);
        }
        Object result = call(method, at == null ? null : grid[at.get(0)][at.get(1)]);
        List<Cell> marked = new ArrayList<>();
        boolean inGrid = false;
        for (Cell[] row : grid) {
            for (Cell cell : row) {
                inGrid |= cell == result;
                if (cell.isVisited() && !before.contains(cell)) {
                    marked.add(cell);
                }
                cell.setVisited(false);
            }
        }
        String oddity = !(result instanceof Cell) ? null : !inGrid ? "copy" : marked.contains(result) ? "marks" : null;
        return Arrays.asList(place(result), Boolean.TRUE.equals(result), places(marked), oddity);
    }

    public static Object newPath(Program program) throws ReflectiveOperationException {
        subject = Program.make(program.target());
        return places(cellsField(subject).get(subject));
    }

    public static void setPath(Program program, List<List<Integer>> places) throws ReflectiveOperationException {
        Collection<Cell> cells = cellsOf(subject);
        cells.clear();
        cells.addAll(cellsAt(places));
    }

    /** Returns the result as a place, whether it is true, its text, and the cells now. */
    public static Object callPath(Program program, String method, List<Integer> at) throws ReflectiveOperationException {
        Object result = call(method, at == null ? null : new Cell(at.get(0), at.get(1)));
        String text = result instanceof String all ? all.substring(0, Math.min(all.length(), MOST_TEXT)) : "";
        return Arrays.asList(place(result), Boolean.TRUE.equals(result), text, places(cellsField(subject).get(subject)));
    }

    public static Object runSearch(Program program, String text, boolean standingIn) throws ReflectiveOperationException {
        Method search = program.function(2);
        Referee referee = new Referee(program, text, standingIn ? List.of("maze", "path") : List.of());
        Object path = Program.make(search.getParameterTypes()[1]);
        Object result = referee.run(search, mazeOf(search.getParameterTypes()[0], text), path);
        Object returned = result != null && result.getClass() == path.getClass() ? referee.cellsIn(result) : result;
        return Map.of("done", Arrays.asList(places(returned), places(referee.cellsIn(path))));
    }

    @SuppressWarnings("unchecked")
    public static Object runMain(Program program, Object argument, boolean standingIn) throws ReflectiveOperationException {
        List<String> roles = standingIn ? List.of("maze", "path", "search") : List.of();
        Referee referee = new Referee(program, argument.toString(), roles);
        ByteArrayOutputStream printed = new ByteArrayOutputStream() {
            @Override
            public synchronized void write(byte[] data, int start, int count) {
                referee.look();
                super.write(data, start, size() < MOST_TEXT ? Math.min(count, MOST_TEXT) : 0);
            }
        };
        System.setOut(new PrintStream(printed, true, StandardCharsets.UTF_8));
        referee.run(program.function(1), argument instanceof String ? argument : cellsAt((List<List<Integer>>) argument));
        referee.look();
        return Map.of("done", List.of(printed.toString(StandardCharsets.UTF_8), referee.built));
    }

    private static Object mazeOf(Class<?> kind, String text) throws ReflectiveOperationException {
        if (!MazeBase.class.isAssignableFrom(kind)) {
            throw new IncompatibleClassChangeError(kind.getSimpleName() + " must extend MazeBase");
        }
        Constructor<?> constructor = kind.getDeclaredConstructor(String.class);
        constructor.setAccessible(true);
        return constructor.newInstance(text);
    }

    private static Object call(String written, Cell cell) throws ReflectiveOperationException {
        String name = IN_JAVA.getOrDefault(written, written);
        for (Class<?> kind = subject.getClass(); kind != null; kind = kind.getSuperclass()) {
            for (Method method : kind.getDeclaredMethods()) {
                Class<?>[] takes = method.getParameterTypes();
                boolean fits = cell == null ? takes.length == 0 : takes.length == 1 && takes[0].isInstance(cell);
                if (fits && method.getName().equals(name)) {
                    method.trySetAccessible();
                    return cell == null ? method.invoke(subject) : method.invoke(subject, cell);
                }
            }
        }
        throw new NoSuchMethodException("there is no method " + name + (cell == null ? "()" : "(Cell)"));
    }

    private static Field cellsField(Object path) throws NoSuchFieldException {
        for (Class<?> kind = path.getClass(); kind != null; kind = kind.getSuperclass()) {
            for (Field field : kind.getDeclaredFields()) {
                if (field.getName().equals("cells") && Collection.class.isAssignableFrom(field.getType())) {
                    field.setAccessible(true);
                    return field;
                }
            }
        }
        throw new NoSuchFieldException("there is no list called cells");
    }

    @SuppressWarnings("unchecked")
    private static Collection<Cell> cellsOf(Object path) throws ReflectiveOperationException {
        return (Collection<Cell>) cellsField(path).get(path);
    }

    private static List<Cell> cellsAt(List<List<Integer>> places) {
        List<Cell> cells = new ArrayList<>();
        for (List<Integer> place : places) {
            cells.add(new Cell(place.get(0), place.get(1)));
        }
        return cells;
    }

    /** Returns a cell as its row and column, null as it is, and anything else as text. */
    private static Object place(Object value) {
        if (value instanceof Cell cell) {
            return List.of(cell.getRow(), cell.getColumn());
        }
        return value == null ? null : brief(value);
    }

    private static Object places(Object cells) {
        if (!(cells instanceof Collection<?> all)) {
            return brief(cells);
        }
        List<Object> places = new ArrayList<>();
        for (Object cell : all) {
            if (places.size() < MOST_CELLS) {
                places.add(place(cell));
            }
        }
        return places;
    }

    private static String brief(Object value) {
        String text = String.valueOf(value);
        return text.substring(0, Math.min(text.length(), 100));
    }

    /** Ends a run that the grader has seen enough of. */
    private static final class OverTheCap extends Error {
        private static final long serialVersionUID = 1;
    }

    /** Puts each call of the roles that it stands in for to the grader, and notes what is built. */
    private static final class Referee extends StandIns {
        final List<Object> built = new ArrayList<>(); // each Maze and Path, with the lengths it has had
        private final Map<Object, List<Integer>> lengths = new IdentityHashMap<>();
        private final Map<Object, List<Cell>> spareLists = new IdentityHashMap<>(); // for a path with none
        private final Map<String, String> inPython = new HashMap<>();
        private final Program program;
        private final String text;
        private final List<String> roles;

        Referee(Program program, String text, List<String> roles) {
            this.program = program;
            this.text = text;
            this.roles = roles;
            for (Map.Entry<String, String> name : IN_JAVA.entrySet()) {
                inPython.put(name.getValue(), name.getKey());
            }
            use(this);
        }

        Object run(Method function, Object... arguments) throws ReflectiveOperationException {
            try {
                return function.invoke(null, arguments);
            } catch (IllegalArgumentException unfit) {
                throw new NoSuchMethodException(function.getName() + " must have the parameters that were asked for");
            } catch (InvocationTargetException thrown) {
                if (thrown.getCause() instanceof OverTheCap) {
                    return null;
                }
                throw thrown;
            }
        }

        @Override
        protected void made(String role, Object object) {
            List<Integer> own = new ArrayList<>();
            if (built.size() < 100) {
                built.add(List.of(role.equals("maze") ? "Maze" : "Path", own));
            }
            if (role.equals("path") && lengths.size() < 100) {
                lengths.put(object, own);
            } else if (object instanceof MazeBase maze && roles.contains(role)) {
                watch(maze);
            }
        }

        private void watch(MazeBase maze) {
            StringBuilder symbols = new StringBuilder();
            for (Cell[] row : maze.grid) {
                for (int column = 0; column < row.length; column++) {
                    symbols.append(row[column].getSymbol());
                    row[column] = new WatchedCell(row[column]);
                }
                symbols.append('\n');
            }
            if (!symbols.toString().equals(text)) {
                throw new IllegalArgumentException("build the maze from the text that your method is given");
            }
            forward("new_maze", null);
        }

        @Override
        protected boolean answersFor(String role) {
            look();
            return roles.contains(role);
        }

        /** Notes how many cells each path has, if that has changed. */
        void look() {
            for (Map.Entry<Object, List<Integer>> path : lengths.entrySet()) {
                List<Integer> seen = path.getValue();
                int size = cellsIn(path.getKey()).size();
                if (seen.size() < 1000 && (seen.isEmpty() || seen.get(seen.size() - 1) != size)) {
                    seen.add(size);
                }
            }
        }

        Collection<Cell> cellsIn(Object path) {
            try {
                Collection<Cell> own = cellsOf(path);
                if (own != null && (own instanceof List || roles.isEmpty())) {
                    return own;
                }
            } catch (ReflectiveOperationException hasNone) {
                // That is for the checks of Path to charge for.
            }
            spareLists.putIfAbsent(path, new ArrayList<>());
            return spareLists.get(path);
        }

        @Override
        protected Object answer(String method, Object object, Object[] arguments) {
            if (method.equals("search")) {
                Collection<Cell> cells = cellsIn(arguments[1]);
                cells.clear();
                for (Object at : (List<?>) forward(method, null)) {
                    cells.add(cellOf(arguments[0], at));
                }
                return arguments[1];
            }
            if (arguments.length > 0 && !(arguments[0] instanceof Cell)) {
                throw new NullPointerException(method + " takes a Cell, not " + arguments[0]);
            }
            Cell cell = arguments.length > 0 ? (Cell) arguments[0] : null;
            if (method.equals("markVisited")) {
                cell.setVisited(true);
                return cell instanceof WatchedCell ? null : forward("mark", cell);
            }
            Object answer = forward(inPython.getOrDefault(method, method), cell);
            if (object instanceof MazeBase) {
                return answer instanceof List ? cellOf(object, answer) : answer;
            }
            List<Cell> cells = (List<Cell>) cellsIn(object);
            return switch ((String) ((List<?>) answer).get(0)) { // which is said in Python's words
                case "append" -> cells.add(cell);
                case "pop" -> cells.remove(cells.size() - 1);
                case "__getitem__" -> cells.get(cells.size() - 1);
                case "__len__" -> cells.isEmpty();
                default -> cells.toString();
            };
        }

        private static Cell cellOf(Object maze, Object at) {
            return ((MazeBase) maze).grid[(Integer) ((List<?>) at).get(0)][(Integer) ((List<?>) at).get(1)];
        }

        private Object forward(String method, Cell cell) {
            Map<String, Object> question = new HashMap<>();
            question.put("call", method);
            question.put("cell", place(cell));
            Object answer = program.ask(question);
            if (answer instanceof Map) {
                throw new OverTheCap();
            }
            return answer;
        }

        private final class WatchedCell extends Cell {
            WatchedCell(Cell plain) {
                super(plain.getRow(), plain.getColumn(), plain.getSymbol());
            }

            @Override
            public void setVisited(boolean visited) {
                super.setVisited(visited);
                forward(visited ? "mark" : "unmark", this);
            }
        }
    }
}
