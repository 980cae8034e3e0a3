package mazegrader;

import java.io.FileDescriptor;
import java.io.IOException;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.net.URL;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** The student's program in one run, as a driver sees it. No run sees what another has left. */
public final class Program extends ClassLoader {
    /** The file that a class came from, and its code. */
    static final class Compiled {
        final String file;
        final byte[] code;
        private final String text;

        Compiled(String file, byte[] code) {
            this.file = file;
            this.code = code;
            this.text = new String(code, StandardCharsets.ISO_8859_1);
        }

        boolean mentions(String name) {
            return text.contains(name);
        }
    }

    private final Map<String, Compiled> classes;
    private final List<Class<?>> loaded = new ArrayList<>();
    private final String target;
    private final List<Class<?>> unexamined = new ArrayList<>();

    Program(Map<String, Compiled> classes, String target, ClassLoader parent) {
        super(parent);
        this.classes = classes;
        this.target = target;
    }

    /** Returns the file that a class came from, or null if it is the JDK's or the runner's. */
    String fileOf(String name) {
        if (classes.containsKey(name)) {
            return classes.get(name).file;
        }
        return getParent() instanceof Program outer ? outer.fileOf(name) : null;
    }

    /** Loads each enum, and fixes its hashes before any code can ask for them. */
    void fixEnums() throws ClassNotFoundException {
        for (Map.Entry<String, Compiled> entry : classes.entrySet()) {
            // Tests and programs would notice an enum that printed or read before its time.
            boolean noticed = Surroundings.REAL && entry.getValue().mentions("java/io/");
            if (entry.getValue().mentions("java/lang/Enum") && !noticed && loadClass(entry.getKey()).isEnum()) {
                Surroundings.fixHashes(loadClass(entry.getKey()));
            }
        }
    }

    /** Returns whether no class has room for state, so that loading them again would change nothing. */
    synchronized boolean isAsNew() {
        try {
            while (!unexamined.isEmpty() && holdsNothing(unexamined.get(0))) {
                unexamined.remove(0);
            }
        } catch (LinkageError theTypeOfAFieldIsMissing) {
            return false;
        }
        return unexamined.isEmpty();
    }

    private boolean holdsNothing(Class<?> kind) {
        Compiled compiled = classes.get(kind.getName());
        if (compiled.file.equals("<driver>") || kind.isSynthetic()) {
            return true; // a driver's `begin` resets it, and the compiler's own classes hold only tables
        }
        boolean givenEnum = kind.isEnum() && compiled.file.equals("<given>");
        for (Field field : kind.getDeclaredFields()) {
            boolean plain = field.getType().isPrimitive() || field.getType() == String.class;
            boolean constant = field.isEnumConstant() || field.isSynthetic()
                    || (plain && Modifier.isFinal(field.getModifiers()));
            if (!constant && (givenEnum || Modifier.isStatic(field.getModifiers()))) {
                return false;
            }
        }
        return givenEnum || !compiled.mentions("<clinit>");
    }

    /** Returns the class that plays the role. */
    public Class<?> target() throws ClassNotFoundException {
        return loadClass(target.split("#")[0]);
    }

    /** Returns the name of the static method that plays the role, if that is a function. */
    public String functionName() {
        return target.split("#")[1];
    }

    /** Returns the static method that plays the role, if that is a function of so many parameters. */
    public Method function(int parameters) throws ReflectiveOperationException {
        String name = functionName();
        for (Method method : target().getDeclaredMethods()) {
            boolean fits = method.getParameterCount() == parameters && Modifier.isStatic(method.getModifiers());
            if (fits && method.getName().equals(name)) {
                method.setAccessible(true);
                return method;
            }
        }
        throw new NoSuchMethodException(name + " must be static, with the parameters that were asked for");
    }

    /** Returns the names of the classes that came from one of the course's files. */
    public List<String> classesFrom(String file) {
        List<String> names = new ArrayList<>();
        for (Map.Entry<String, Compiled> entry : classes.entrySet()) {
            if (entry.getValue().file.equals("<course>/" + file)) {
                names.add(entry.getKey());
            }
        }
        names.sort(null);
        return names;
    }

    /** Returns whether one of the student's classes has this text among its names. */
    public boolean mentions(String name) {
        for (Compiled compiled : classes.values()) {
            if (!compiled.file.startsWith("<") && compiled.mentions(name)) {
                return true;
            }
        }
        return false;
    }

    /** Answers the grader's request with a question, and returns the answer to that. */
    public Object ask(Object question) {
        return Runner.ask(question);
    }

    /** Ends the process because of what the student's code is doing now. */
    public void stop(String kind) {
        Runner.stop(kind, "");
    }

    /** Returns what was thrown as plain data, for `student.failure_of`. */
    public List<Object> describe(Throwable thrown) {
        return Runner.describe(thrown);
    }

    /** Waits for the threads that would keep a JVM from ending. */
    public void awaitThreads() throws InterruptedException {
        Runner.awaitThreads();
    }

    /** Gives the student's code these in place of FileDescriptor.in and FileDescriptor.out. */
    public void connect(FileDescriptor in, FileDescriptor out) {
        Surroundings.in = in;
        Surroundings.out = out;
    }

    /** Returns the driver's subclass of the target, or null if the target allows none. */
    public Class<?> subclass() throws ClassNotFoundException {
        return classes.containsKey(target + "StandIn") ? loadClass(target + "StandIn") : null;
    }

    /** Returns those of the student's classes that this run has used. */
    public List<Class<?>> classesInUse() {
        return loaded;
    }

    /** Returns whether anything has been drawn at random in this run. */
    public boolean usedRandom() {
        return Surroundings.usedRandom();
    }

    /** Returns a new instance, made by the constructor that takes nothing. */
    public static Object make(Class<?> kind) throws ReflectiveOperationException {
        Constructor<?> constructor = kind.getDeclaredConstructor();
        constructor.setAccessible(true);
        return constructor.newInstance();
    }

    /** A resource is the file with the shortest path that ends so, in whatever layout it came. */
    @Override
    protected URL findResource(String name) {
        if (!Surroundings.REAL || name.startsWith("META-INF") || name.startsWith("junit-platform")) {
            return null;
        }
        String last = name.substring(name.lastIndexOf('/') + 1);
        try (Stream<Path> all = Files.walk(Path.of("").toAbsolutePath())) {
            Path found = all.filter(path -> path.endsWith(last))
                    .min(Comparator.comparing((Path path) -> !path.endsWith(name))
                            .thenComparing(Path::getNameCount)
                            .thenComparing(Path::toString))
                    .orElse(null);
            return found == null ? null : found.toUri().toURL();
        } catch (IOException | RuntimeException noSuchName) {
            return null;
        }
    }

    @Override
    protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
        Compiled compiled = classes.get(name);
        if (compiled == null) {
            return getParent().loadClass(name);
        }
        synchronized (this) {
            Class<?> result = findLoadedClass(name);
            if (result == null) {
                result = defineClass(name, compiled.code, 0, compiled.code.length);
                unexamined.add(result);
                if (!compiled.file.startsWith("<")) {
                    loaded.add(result);
                }
            }
            return result;
        }
    }
}
