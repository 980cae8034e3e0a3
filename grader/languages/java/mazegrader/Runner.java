package mazegrader;

import java.io.IOException;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Answers the grader's requests, and turns whatever student code throws into data. */
final class Runner {
    private static final int MOST_FRAMES = 60;
    private static final long LITTLE_HEAP = 24 << 20;
    private static final Thread MAIN = Thread.currentThread();
    private static final Map<Object, Map<String, Program.Compiled>> BUILDS = new HashMap<>();
    private static final Map<Object, Program> SHARED = new HashMap<>();
    private static final Map<Object, Program> KEPT = new HashMap<>(); // the latest of each build and role

    private static Wire wire;
    private static int ownThreads;
    private static Class<?> driver;
    private static final Map<String, Method> operations = new HashMap<>();
    private static volatile Program program = new Program(Map.of(), "", null);
    private static volatile int call; // odd while a call is under way
    private static byte[] reserve = new byte[1 << 20]; // room to report that memory has run out

    private Runner() {}

    public static void main(String[] arguments) throws IOException {
        wire = new Wire();
        Thread lookout = new Lookout();
        lookout.setDaemon(true);
        lookout.start();
        ownThreads = Thread.activeCount();
        Runtime.getRuntime().addShutdownHook(new Thread() {
            @Override
            public void run() {
                tell("exit", "", List.of(), "", position(this));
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
        Tracer.beginCall();
        if (name.equals(".hello")) { // with whether the work may use Set.of or Map.of, and may pause
            if ((Boolean) request.get(1)) {
                Surroundings.fixOrders();
            }
            Surroundings.skipsPauses = (Boolean) request.get(2);
            return null;
        }
        if (name.equals(".trial")) {
            Tracer.configure(request);
            return null;
        }
        if (name.equals(".leaves_nothing")) {
            Runtime heap = Runtime.getRuntime();
            boolean roomy = heap.totalMemory() - heap.freeMemory() < LITTLE_HEAP;
            return roomy && Thread.activeCount() == ownThreads ? "Y" : "N";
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
        List<?> key = request.subList(1, 5);
        program = KEPT.get(key);
        if (program == null || Surroundings.REAL || !program.isAsNew()) {
            program = new Program(BUILDS.get(request.get(2)), (String) request.get(4), parent);
            KEPT.put(key, program);
        }
        MAIN.setContextClassLoader(program);
        StandIns.use(null);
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
            decoded.put((String) entry.getKey(), new Program.Compiled((String) pair.get(0), code));
        }
        BUILDS.put(build, decoded);
        KEPT.clear();
    }

    static void awaitThreads() throws InterruptedException {
        for (Thread thread : threads()) {
            if (thread != MAIN && !thread.isDaemon()) {
                thread.join();
                awaitThreads(); // it may have started more
                return;
            }
        }
    }

    private static List<Thread> threads() {
        Thread[] all = new Thread[Thread.activeCount() + 1];
        return Arrays.asList(all).subList(0, Thread.enumerate(all));
    }

    static Object ask(Object question) {
        flush();
        call++;
        wire.reply(question);
        try {
            Object answer = wire.receive().get(1);
            Surroundings.slept = 0;
            Tracer.renew();
            call++;
            return answer;
        } catch (IOException graderHasGone) {
            Runtime.getRuntime().halt(0);
            return null;
        }
    }

    private static void report(Throwable thrown) {
        List<Object> fault = describe(thrown);
        List<String> bases = new ArrayList<>();
        for (Class<?> base = unwrapped(thrown).getClass().getSuperclass(); base != null; base = base.getSuperclass()) {
            bases.add(base.getSimpleName());
        }
        tell((String) fault.get(0), fault.get(1), bases, fault.get(2), fault.get(3));
    }

    private static Throwable unwrapped(Throwable thrown) {
        while (thrown.getCause() != null
                && (thrown instanceof InvocationTargetException || thrown instanceof ExceptionInInitializerError)) {
            thrown = thrown.getCause();
        }
        return thrown;
    }

    /** Returns the kind of fault, the exception's type and text, and the frames. */
    static List<Object> describe(Throwable caught) {
        Throwable thrown = unwrapped(caught);
        if (thrown instanceof OutOfMemoryError) {
            reserve = null;
            return List.of("memory", "", "", frames(thrown.getStackTrace()));
        }
        String text;
        try {
            text = thrown.getMessage() == null ? "" : thrown.getMessage();
        } catch (Throwable again) {
            text = "";
        }
        text = text.substring(0, Math.min(text.length(), 2000));
        return List.of("exception", thrown.getClass().getSimpleName(), text, frames(thrown.getStackTrace()));
    }

    /** Ends the process, or else the trial, because of what the student's code is doing now. */
    static void stop(String kind, String text) {
        Tracer.stopTrial(kind, text);
        tell(kind, "", List.of(), text, position(Thread.currentThread()));
    }

    private static void tell(String kind, Object type, List<String> bases, Object text, Object frames) {
        boolean fatal = !kind.equals("exception");
        flush();
        wire.send(Map.of("fault", kind, "type", type, "bases", bases, "text", text, "frames", frames, "fatal", fatal));
        if (fatal) {
            Runtime.getRuntime().halt(0);
        }
    }

    /** Returns the frames of this thread, or else of another that is in the student's code. */
    private static List<Object> position(Thread first) {
        List<Thread> threads = new ArrayList<>(List.of(first));
        threads.addAll(threads());
        for (Thread thread : threads) {
            List<Object> frames = frames(thread.getStackTrace());
            for (Object frame : frames) {
                if (!((String) ((List<?>) frame).get(0)).startsWith("<")) {
                    return frames;
                }
            }
        }
        return frames(MAIN.getStackTrace());
    }

    private static void flush() {
        Map<String, Object> counted = Tracer.takeReport();
        if (counted != null) {
            wire.send(counted);
        }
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
                        wire.send(Map.of("at", position(MAIN)));
                    }
                } catch (InterruptedException | OutOfMemoryError ignored) {
                    // The next look may succeed.
                }
            }
        }
    }
}
