package mazegrader;

import java.io.File;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.lang.annotation.Annotation;
import java.lang.reflect.AnnotatedElement;
import java.lang.reflect.Method;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Timer;
import java.util.TimerTask;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;

/**
 * What a driver of any test framework needs: it runs the tests in one go, and says when each starts
 * and ends. An address names a test, or a group of them if it is the start of theirs before a "/".
 */
public abstract class Tests {
    private static volatile int lacked = -1; // the cause, if the present test has come to such a place

    protected final List<Class<?>> classes = new ArrayList<>();
    protected List<?> wanted; // the addresses of the tests to run, or null for all
    protected List<?> left = List.of(); // and of tests or groups that must not run
    private Program program; // null outside the grader
    private PrintStream log; // which is used there instead
    private Timer timer;
    private int patience;

    /** Stands in a test for code that does not compile. The test fails, even if it catches this. */
    public static Error lacking(int cause) {
        lacked = lacked < 0 ? cause : lacked;
        return new LinkageError("this part of the test does not compile with your code");
    }

    protected abstract void run() throws Exception;

    /** Runs the tests of one of the course's files, and puts each event to the grader. */
    protected final void runIn(Program program, String file, List<?> wanted, List<?> left) throws Exception {
        this.program = program;
        run(program, program.classesFrom(file), wanted, left);
    }

    /** Does so with no grader, from a file of JSON. A test that takes too long ends the process. */
    protected final void runAlone(String orders) throws Exception {
        List<?> parts = (List<?>) Json.parse(Files.readString(Path.of(orders)));
        log = new PrintStream(new FileOutputStream((String) parts.get(0)), true, StandardCharsets.UTF_8);
        patience = (Integer) parts.get(1);
        tell("starts", "");
        run(ClassLoader.getSystemClassLoader(), (List<?>) parts.get(2), (List<?>) parts.get(3), (List<?>) parts.get(4));
        Runtime.getRuntime().halt(0);
    }

    private void run(ClassLoader loader, List<?> names, List<?> wanted, List<?> left) throws Exception {
        for (Object name : names) {
            classes.add(Class.forName((String) name, false, loader));
        }
        this.wanted = wanted;
        this.left = left;
        lacked = -1;
        run();
    }

    /** Returns whether the grader knows each test's time-out, so that the framework need not keep it. */
    protected final boolean isTimed() {
        return program != null && wanted != null;
    }

    /** Says that a test is about to run. While the tests are being listed, it also says what it is. */
    protected final void testStarts(String address, String className, String name, String title) {
        if (wanted != null) {
            tell("starts", address);
            return;
        }
        List<Object> annotations = new ArrayList<>(); // of the method, and then of each class round it
        try {
            Class<?> kind = Class.forName(className, false, program);
            annotations.add(annotationsOf(methodNamed(name, kind)));
            for (Class<?> outer = kind; outer != null; outer = outer.getEnclosingClass()) {
                annotations.add(annotationsOf(outer));
            }
        } catch (ClassNotFoundException madeUpByItsRunner) {
            annotations.add(Map.of());
        }
        tell("found", address, className, name, title, annotations);
    }

    private static Method methodNamed(String name, Class<?> kind) {
        for (Class<?> owner = kind; owner != null; owner = owner.getSuperclass()) {
            for (Method method : owner.getDeclaredMethods()) {
                if (method.getName().equals(name) && method.getAnnotations().length > 0) {
                    return method;
                }
            }
        }
        return null;
    }

    /** Loads each class of the libraries whose path starts so, for the archive of classes. */
    protected static void loadAll(String start) {
        for (String jar : System.getProperty("java.class.path").split(File.pathSeparator)) {
            try (ZipFile entries = new ZipFile(jar)) {
                for (ZipEntry entry : Collections.list(entries.entries())) {
                    String name = entry.getName();
                    if (name.startsWith(start) && name.endsWith(".class")) {
                        load(name.substring(0, name.lastIndexOf('.')).replace('/', '.'));
                    }
                }
            } catch (IOException unreadable) {
                // Its classes are loaded from the jar, if they are needed.
            }
        }
    }

    private static void load(String name) {
        try {
            Class.forName(name, false, ClassLoader.getSystemClassLoader());
        } catch (ClassNotFoundException | LinkageError needsAnother) {
            // Then no test can use it either.
        }
    }

    protected final void groupStarts(String address) {
        tell("starts", address);
    }

    /** Says how a test or a group has gone: "passed", "failed" or "skipped". */
    protected final void ends(String address, String how, Throwable thrown) {
        List<Object> reports = new ArrayList<>(); // of what was thrown, and of its cause
        for (Throwable one = thrown; one != null && program != null && reports.size() < 2; one = one.getCause()) {
            reports.add(program.describe(one));
        }
        tell("ends", address, how, thrown instanceof AssertionError, reports, lacked);
        lacked = -1;
    }

    private void tell(Object... event) {
        List<Object> parts = Arrays.asList(event);
        if (program != null) {
            program.ask(parts);
            return;
        }
        StringBuilder line = new StringBuilder();
        Json.write(parts, line);
        log.println(line);
        if (timer != null) {
            timer.cancel();
        }
        timer = new Timer(true);
        timer.schedule(new TimerTask() {
            @Override
            public void run() {
                Runtime.getRuntime().halt(1);
            }
        }, patience);
    }

    /** Returns each annotation by its full name, with its members as text. */
    private static Map<String, Object> annotationsOf(AnnotatedElement element) {
        Map<String, Object> all = new LinkedHashMap<>();
        for (Annotation annotation : element == null ? new Annotation[0] : element.getAnnotations()) {
            Map<String, String> members = new LinkedHashMap<>();
            for (Method member : annotation.annotationType().getDeclaredMethods()) {
                try {
                    member.setAccessible(true);
                    Object value = member.invoke(annotation);
                    members.put(member.getName(), value instanceof Enum<?> one ? one.name() : String.valueOf(value));
                } catch (ReflectiveOperationException | RuntimeException notOurs) {
                    // Such a member says nothing of points or time.
                }
            }
            all.put(annotation.annotationType().getName(), members);
        }
        return all;
    }
}
