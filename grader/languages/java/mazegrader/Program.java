package mazegrader;

import java.lang.reflect.Constructor;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** The student's program in one run, as a driver sees it. Each run loads their classes afresh. */
public final class Program extends ClassLoader {
    /** The file that a class came from, its code, and whether that names `Enum`. */
    record Compiled(String file, byte[] code, boolean mayBeEnum) {}

    private final Map<String, Compiled> classes;
    private final List<Class<?>> loaded = new ArrayList<>();
    private final String target;

    Program(Map<String, Compiled> classes, String target, ClassLoader parent) {
        super(parent);
        this.classes = classes;
        this.target = target;
    }

    /** Returns the file that a class came from, or null if it is the JDK's or the runner's. */
    String fileOf(String name) {
        if (classes.containsKey(name)) {
            return classes.get(name).file();
        }
        return getParent() instanceof Program outer ? outer.fileOf(name) : null;
    }

    /** Loads each enum, and fixes its hashes before any code can ask for them. */
    void fixEnums() throws ClassNotFoundException {
        for (Map.Entry<String, Compiled> entry : classes.entrySet()) {
            if (entry.getValue().mayBeEnum() && loadClass(entry.getKey()).isEnum()) {
                Surroundings.fixHashes(loadClass(entry.getKey()));
            }
        }
    }

    /** Returns the class that plays the role. */
    public Class<?> target() throws ClassNotFoundException {
        return loadClass(target);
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

    @Override
    protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
        Compiled compiled = classes.get(name);
        if (compiled == null) {
            return getParent().loadClass(name);
        }
        synchronized (this) {
            Class<?> result = findLoadedClass(name);
            if (result == null) {
                result = defineClass(name, compiled.code(), 0, compiled.code().length);
                if (!compiled.file().startsWith("<")) {
                    loaded.add(result);
                }
            }
            return result;
        }
    }
}
