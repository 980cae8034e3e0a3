package mazegrader;

import java.io.IOException;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Answers the grader's requests, and turns whatever student code throws into data. */
final class Runner {
    private static final int MOST_FRAMES = 60;
    private static final Thread MAIN = Thread.currentThread();
    private static final Map<Object, Map<String, Program.Compiled>> BUILDS = new HashMap<>();
    private static final Map<Object, Program> SHARED = new HashMap<>();

    private static Wire wire;
    private static Class<?> driver;
    private static final Map<String, Method> operations = new HashMap<>();
    private static volatile Program program = new Program(Map.of(), "", null);
    private static volatile int call; // odd while a call is under way
    private static byte[] reserve = new byte[1 << 20]; // room to report that memory has run out

    private Runner() {}

    public static void main(String[] arguments) throws IOException {
        wire = new Wire();
        new Lookout().start();
        Runtime.getRuntime().addShutdownHook(new Thread() {
            @Override
            public void run() {
                Runner.stop("exit");
            }
        });
        while (true) {
            List<?> request = wire.receive();
            call++;
            try {
                Object answer = answer(request);
                flush();
                call++;
                wire.reply(answer);
            } catch (Throwable thrown) {
                call += call % 2;
                report(thrown);
            }
        }
    }

    private static Object answer(List<?> request) throws ReflectiveOperationException {
        String name = (String) request.get(0);
        if (name.equals(".hello")) { // with whether the work may use Set.of or Map.of
            if ((Boolean) request.get(1)) {
                Surroundings.fixOrders();
            }
            return null;
        }
        if (name.equals(".define")) {
            define(request.get(1), (Map<?, ?>) request.get(2));
            return null;
        }
        if (name.equals(".load")) {
            load(request);
            return "Y";
        }
        Method operation = operations.get(name);
        if (operation == null) {
            throw new IllegalArgumentException("the driver has no method for " + name);
        }
        Object[] values = request.toArray();
        values[0] = program;
        Surroundings.slept = 0;
        return operation.invoke(null, values);
    }

    /** Takes the build that runs share, or null; their own; the driver; the role; a seed; bytes to keep. */
    private static void load(List<?> request) throws ReflectiveOperationException {
        ClassLoader parent = Runner.class.getClassLoader();
        Object shared = request.get(1);
        if (shared != null) {
            if (!SHARED.containsKey(shared)) {
                SHARED.put(shared, new Program(BUILDS.get(shared), "", parent));
                SHARED.get(shared).fixEnums();
            }
            parent = SHARED.get(shared);
        }
        program = new Program(BUILDS.get(request.get(2)), (String) request.get(4), parent);
        Class<?> wanted = program.loadClass((String) request.get(3));
        if (wanted != driver) {
            driver = wanted;
            operations.clear();
            for (Method method : driver.getDeclaredMethods()) {
                if (Modifier.isPublic(method.getModifiers())) {
                    operations.put(withUnderscores(method.getName()), method);
                }
            }
        }
        Surroundings.reset((Integer) request.get(5), (Integer) request.get(6));
        program.fixEnums();
        if (operations.containsKey("begin")) {
            operations.get("begin").invoke(null, program);
        }
    }

    /** Checks write `new_maze` where a driver has `newMaze`. */
    private static String withUnderscores(String name) {
        StringBuilder result = new StringBuilder();
        for (char letter : name.toCharArray()) {
            result.append(Character.isUpperCase(letter) ? "_" : "").append(Character.toLowerCase(letter));
        }
        return result.toString();
    }

    private static void define(Object build, Map<?, ?> classes) {
        Map<String, Program.Compiled> decoded = new HashMap<>();
        for (Map.Entry<?, ?> entry : classes.entrySet()) {
            List<?> pair = (List<?>) entry.getValue();
            byte[] code = Base64.getDecoder().decode((String) pair.get(1));
            boolean mayBeEnum = new String(code, StandardCharsets.ISO_8859_1).contains("java/lang/Enum");
            decoded.put((String) entry.getKey(), new Program.Compiled((String) pair.get(0), code, mayBeEnum));
        }
        BUILDS.put(build, decoded);
    }

    private static void report(Throwable thrown) {
        while (thrown.getCause() != null
                && (thrown instanceof InvocationTargetException || thrown instanceof ExceptionInInitializerError)) {
            thrown = thrown.getCause();
        }
        if (thrown instanceof OutOfMemoryError) {
            reserve = null;
            tell("memory", "", "", thrown.getStackTrace());
        }
        String text;
        try {
            text = thrown.getMessage() == null ? "" : thrown.getMessage();
        } catch (Throwable again) {
            text = "";
        }
        text = text.substring(0, Math.min(text.length(), 500));
        tell("exception", thrown.getClass().getSimpleName(), text, thrown.getStackTrace());
    }

    /** Ends the process because of what the student's code is doing now. */
    static void stop(String kind) {
        tell(kind, "", "", MAIN.getStackTrace());
    }

    private static void tell(String kind, String type, String text, StackTraceElement[] stack) {
        boolean fatal = !kind.equals("exception");
        flush();
        wire.send(Map.of("fault", kind, "type", type, "text", text, "frames", frames(stack), "fatal", fatal));
        if (fatal) {
            Runtime.getRuntime().halt(0);
        }
    }

    private static void flush() {
        String printed = Surroundings.takePrinted();
        if (printed != null) {
            wire.send(Map.of("printed", printed));
        }
    }

    /** Returns the frames that are not the JDK's or ours, outermost first. */
    private static List<Object> frames(StackTraceElement[] stack) {
        List<Object> frames = new ArrayList<>();
        for (StackTraceElement frame : stack) {
            String file = program.fileOf(frame.getClassName());
            if (file != null && frames.size() < MOST_FRAMES) {
                frames.add(0, List.of(file, frame.getLineNumber(), frame.getMethodName()));
            }
        }
        return frames;
    }

    /** Says where a long call is, since the grader will end it without asking. */
    private static final class Lookout extends Thread {
        @Override
        public void run() {
            while (true) {
                int before = call;
                try {
                    Thread.sleep(100);
                    if (call == before && before % 2 == 1) {
                        wire.send(Map.of("at", frames(MAIN.getStackTrace())));
                    }
                } catch (InterruptedException | OutOfMemoryError ignored) {
                    // The next look may succeed.
                }
            }
        }
    }
}
