package maze;

import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import mazegrader.Program;

/**
 * Runs in the student's JVM: makes the calls, and describes what came of them, as driver.py does.
 * Maze may be the student's own copy, so its members are looked up by name.
 */
public final class GradingDriver {
    /** The body of a subclass of the student's maze, whose factory is ours or is watched. */
    static final String SUBCLASS_OF_Maze = """
        @Override
        public maze.EnchantedRoom createRoom(int x, int y) {
            return maze.GradingDriver.fromFactory(
                    this, maze.GradingDriver.ownFactory ? super.createRoom(x, y) : new maze.EnchantedRoom(x, y));
        }
        """;

    private static final String LETTERS = "NESW";
    private static final Direction[] WAYS = Direction.values();
    private static final Map<String, String> METHODS = new HashMap<>();
    private static final List<Object> SOLVERS = new ArrayList<>();
    private static final Map<Long, Room> ROOMS = new HashMap<>();
    private static final List<Room> SEEN = new ArrayList<>(); // a room is described by its place here
    private static final List<Room> FROM_FACTORY = new ArrayList<>();

    public static boolean ownFactory;
    private static Boolean factoryAdds; // null if that is not known: then either reading will do
    private static boolean watched;
    private static Maze maze;
    private static Method dig;

    static {
        METHODS.put("make_example1", "makeExample");
        METHODS.put("make_example2", "makeExample2");
        METHODS.put("make_example3", "makeExample3");
    }

    private GradingDriver() {}

    /** Forgets the last run. */
    public static void begin(Program program) {
        SOLVERS.clear();
        ROOMS.clear();
        SEEN.clear();
        FROM_FACTORY.clear();
        maze = null;
        dig = null;
    }

    public static boolean usedRandom(Program program) {
        return program.usedRandom();
    }

    /** Returns the solver's direction as a letter, or else a list of what it returned. */
    public static Object visit(Program program, int number, int x, int y, int doors)
            throws ReflectiveOperationException {
        if (number == SOLVERS.size()) {
            SOLVERS.add(Program.make(program.target()));
        }
        long key = 1_000_003L * x + y;
        if (!ROOMS.containsKey(key)) {
            ROOMS.put(key, withDoors(new Room(x, y), doors));
        }
        Object solver = SOLVERS.get(number);
        Object answer = solver instanceof MazeSolver proper
                ? proper.visit(ROOMS.get(key))
                : method(solver, "visit", Room.class).invoke(solver, ROOMS.get(key));
        if (answer instanceof Direction way) {
            return LETTERS.substring(way.ordinal(), way.ordinal() + 1);
        }
        return List.of(String.valueOf(answer));
    }

    /** In Java a field's own modifiers say whether it is shared, so there is nothing to note. */
    public static void noteShared(Program program) {}

    /** Returns a static field that can change: its sort and name, with no file or line. */
    public static Object sharedState(Program program) throws ReflectiveOperationException {
        for (Class<?> kind : List.copyOf(program.classesInUse())) {
            for (Field field : kind.getDeclaredFields()) {
                boolean fixed = Modifier.isFinal(field.getModifiers());
                if (Modifier.isStatic(field.getModifiers()) && !field.isSynthetic() && !kind.isEnum()) {
                    boolean holds = Map.class.isAssignableFrom(field.getType())
                            || Collection.class.isAssignableFrom(field.getType());
                    if (holds || !fixed) {
                        return List.of("static", field.getName(), "", 0);
                    }
                }
            }
        }
        return null;
    }

    /** Returns whether the student's createRoom adds its room to the maze, or leaves that to its caller. */
    public static Boolean factoryAdds(Program program) throws ReflectiveOperationException {
        if (program.target() == Maze.class) {
            return null; // the subclass that has their factory is missing or broken
        }
        maze = build(program.target());
        createRoom(1, 0);
        return roomAt(1, 0) != null;
    }

    /** Builds the student's maze. The factory is "theirs", "ours", or "both": theirs, watched. */
    public static Object newMaze(Program program, String factory, List<List<Integer>> ready, Boolean adds)
            throws ReflectiveOperationException {
        ownFactory = !factory.equals("ours");
        watched = !factory.equals("theirs") && program.subclass() != null;
        factoryAdds = adds;
        maze = build(watched ? program.subclass() : program.target());
        for (Room first : FROM_FACTORY) {
            addIfAbsent(first); // which the constructor may have left to the factory
        }
        for (List<Integer> room : ready) {
            Room there = roomAt(room.get(0), room.get(1));
            withDoors(there != null ? there : addIfAbsent(createRoom(room.get(0), room.get(1))), room.get(2));
        }
        return describe(null);
    }

    public static Object call(Program program, String name, List<Integer> spot) throws ReflectiveOperationException {
        if (name.equals("create_room")) {
            return describe(addIfAbsent(createRoom(spot.get(0), spot.get(1)))); // as its caller may
        }
        return describe(method(maze, METHODS.getOrDefault(name, name)).invoke(maze));
    }

    public static Object dig(Program program, int room, String way) throws ReflectiveOperationException {
        dig = dig != null ? dig : method(maze, "dig", Room.class, Direction.class);
        Object result = dig.invoke(maze, SEEN.get(room), WAYS[LETTERS.indexOf(way)]);
        return describe(factoryAdds == null && result instanceof Room made ? addIfAbsent(made) : result);
    }

    /** Is called by the subclass, with each room that its factory makes. */
    public static EnchantedRoom fromFactory(Object owner, Room room) {
        FROM_FACTORY.add(room);
        if (!ownFactory && owner == maze && Boolean.TRUE.equals(factoryAdds)) {
            rooms().add(room);
        }
        return (EnchantedRoom) room;
    }

    private static Object describe(Object result) {
        List<Room> listed = new ArrayList<>(rooms());
        List<Object> candidates = new ArrayList<>(listed);
        candidates.addAll(FROM_FACTORY);
        candidates.add(result);
        for (Object candidate : candidates) {
            if (candidate instanceof Room room && !SEEN.contains(room)) {
                SEEN.add(room);
            }
        }
        List<Integer> states = new ArrayList<>(); // three numbers a room
        for (Room room : SEEN) {
            int bits = 0;
            for (Direction way : WAYS) {
                bits |= room.hasWall(way) ? 0 : 1 << way.ordinal();
            }
            bits |= room instanceof EnchantedRoom ? 16 : 0;
            bits |= roomAt(room.getX(), room.getY()) == room ? 32 : 0;
            bits |= (watched ? FROM_FACTORY.contains(room) : room instanceof EnchantedRoom) ? 64 : 0;
            bits |= listed.indexOf(room) != listed.lastIndexOf(room) ? 128 : 0;
            states.addAll(List.of(room.getX(), room.getY(), bits));
        }
        return List.of(result instanceof Room room ? SEEN.indexOf(room) : String.valueOf(result), states);
    }

    private static Maze build(Class<?> kind) throws ReflectiveOperationException {
        if (!Maze.class.isAssignableFrom(kind)) {
            throw new IncompatibleClassChangeError(kind.getSimpleName() + " must extend Maze");
        }
        return (Maze) Program.make(kind);
    }

    private static Room withDoors(Room room, int doors) {
        for (Direction way : WAYS) {
            if (room != null && (doors >> way.ordinal() & 1) == 1) {
                room.removeWall(way);
            }
        }
        return room;
    }

    private static Room createRoom(int x, int y) throws ReflectiveOperationException {
        return (Room) method(maze, "createRoom", int.class, int.class).invoke(maze, x, y);
    }

    private static Room roomAt(int x, int y) {
        return maze.getRoom(x, y);
    }

    private static Room addIfAbsent(Room room) {
        if (room != null && roomAt(room.getX(), room.getY()) == null) {
            rooms().add(room);
        }
        return room;
    }

    /** Returns the list in Maze itself, which a subclass's field of that name would hide. */
    @SuppressWarnings("unchecked")
    private static Collection<Room> rooms() {
        try {
            Field field = Maze.class.getDeclaredField("rooms");
            field.setAccessible(true);
            if (field.get(maze) instanceof Collection<?> rooms) {
                return (Collection<Room>) rooms;
            }
        } catch (ReflectiveOperationException keptOtherwise) {
            // Then only getRoom can say what is in the maze.
        }
        return new ArrayList<>();
    }

    private static Method method(Object owner, String name, Class<?>... types) throws NoSuchMethodException {
        for (Class<?> kind = owner.getClass(); kind != null; kind = kind.getSuperclass()) {
            for (Method method : kind.getDeclaredMethods()) {
                if (method.getName().equals(name) && Arrays.equals(method.getParameterTypes(), types)) {
                    method.setAccessible(true);
                    return method;
                }
            }
        }
        throw new NoSuchMethodException("there is no method " + name + " with the parameters that were asked for");
    }
}
