package mazegrader;

import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Counts the student's steps in a trial, so that a count, not a clock, can end a loop. */
public final class Tracer {
    private static final int STEPS_WORTH_TELLING = 2000;
    private static final int NEAR = 3; // passes by which a repeated call may differ
    private static final int MOST_VALUES = 10;
    private static final int MOST_ENTRIES = 6;
    private static final int DEEPEST = 3;

    /** Which of the edits that were compiled together is in force. */
    public static int edit;

    private static int limit; // of steps for one call; with none, this is no trial
    private static List<?> files; // by their numbers, if lines are recorded
    private static int lastPass; // through the watched line, as an earlier run counted it
    private static long steps;
    private static long told;
    private static long end = Long.MAX_VALUE;
    private static String reason = "steps"; // for which the call is being stopped
    private static boolean describing;
    private static final Map<List<Integer>, Integer> RAN = new LinkedHashMap<>(); // the latest last
    private static final Map<String, String> VALUES = new LinkedHashMap<>();

    private Tracer() {}

    /** Ends a trial but not its JVM. Its message is the kind of fault, and then its text. */
    static final class TrialStopped extends Error {
        private static final long serialVersionUID = 1;

        TrialStopped() {
            super(reason);
        }
    }

    /** Takes the limit, the edit, the files or null, and the last pass. */
    static void configure(List<?> request) {
        limit = (Integer) request.get(1);
        edit = (Integer) request.get(2);
        files = (List<?>) request.get(3);
        lastPass = (Integer) request.get(4);
        told = steps;
    }

    static synchronized void beginCall() {
        RAN.clear();
        VALUES.clear();
        renew();
    }

    /** Allows as many steps again. */
    static void renew() {
        end = limit == 0 ? Long.MAX_VALUE : steps + limit;
        reason = "steps";
    }

    /** In a trial, throws now and at each further step, so that no `catch` can keep it going. */
    static void stopTrial(String kind, String text) {
        if (limit > 0) {
            reason = kind + " " + text;
            end = -1;
            throw new TrialStopped();
        }
    }

    /** Is called at the start of each method, and of each round of a loop. */
    public static void step() {
        if (++steps > end) {
            throw new TrialStopped();
        }
    }

    /** Is called before each statement, if lines are recorded. Returns whether values are wanted. */
    public static synchronized boolean at(int file, int line) {
        step();
        if (describing) {
            return false;
        }
        List<Integer> place = List.of(file, line);
        Integer before = RAN.remove(place);
        int passes = before == null ? 1 : before + 1;
        RAN.put(place, passes);
        return Math.abs(passes - lastPass) <= NEAR;
    }

    /** Notes what a variable holds. No method of the student's is called, unless it is a collection's. */
    public static synchronized void note(String name, Object value) {
        describing = true;
        try {
            if (VALUES.containsKey(name) || VALUES.size() < MOST_VALUES) {
                String text = described(value, 0);
                VALUES.put(name, text.substring(0, Math.min(text.length(), 200)));
            }
        } catch (ReflectiveOperationException | RuntimeException notNow) {
            VALUES.remove(name);
        } finally {
            describing = false;
        }
    }

    /** Returns what there is to tell the grader, or null. */
    static synchronized Map<String, Object> takeReport() {
        if (limit == 0 || (files == null && steps - told <= STEPS_WORTH_TELLING)) {
            return null;
        }
        List<Object> ran = new ArrayList<>();
        for (Map.Entry<List<Integer>, Integer> line : RAN.entrySet()) {
            ran.add(List.of(files.get(line.getKey().get(0)), line.getKey().get(1), line.getValue()));
        }
        List<Object> values = new ArrayList<>();
        for (Map.Entry<String, String> value : VALUES.entrySet()) {
            values.add(List.of(value.getKey(), value.getValue()));
        }
        int count = (int) Math.min(steps - told, Integer.MAX_VALUE);
        told = steps;
        return Map.of("steps", count, "ran", ran, "values", values, "types", List.of());
    }

    private static String described(Object value, int depth) throws ReflectiveOperationException {
        if (value instanceof String || value instanceof Character) {
            String quote = value instanceof String ? "\"" : "'";
            return quote + value + quote;
        }
        if (value instanceof Enum<?> constant) {
            return constant.name();
        }
        if (value instanceof java.lang.reflect.Proxy) { // whose own name varies
            return "<" + value.getClass().getInterfaces()[0].getSimpleName() + ">";
        }
        if (value instanceof Map.Entry<?, ?> entry) {
            return described(entry.getKey(), depth) + "=" + described(entry.getValue(), depth);
        }
        if (value instanceof Map<?, ?> map) {
            return "{" + listed(map.entrySet(), depth) + "}";
        }
        if (value instanceof java.util.Collection<?> entries) {
            return "[" + listed(entries, depth) + "]";
        }
        if (value != null && value.getClass().isArray()) {
            List<Object> entries = new ArrayList<>();
            for (int at = 0; at < Math.min(Array.getLength(value), MOST_ENTRIES + 1); at++) {
                entries.add(Array.get(value, at));
            }
            return "[" + listed(entries, depth) + "]";
        }
        if (value == null || value instanceof Number || value instanceof Boolean || value instanceof CharSequence) {
            return String.valueOf(value);
        }
        return withFields(value, depth);
    }

    private static String withFields(Object value, int depth) throws ReflectiveOperationException {
        List<Object> fields = new ArrayList<>();
        Class<?> kind = value.getClass();
        for (; kind.getClassLoader() instanceof Program && depth < DEEPEST; kind = kind.getSuperclass()) {
            for (Field field : kind.getDeclaredFields()) {
                if (!Modifier.isStatic(field.getModifiers()) && !field.isSynthetic()) {
                    field.setAccessible(true);
                    fields.add(field.getName() + "=" + described(field.get(value), depth + 1));
                }
            }
        }
        String listed = fields.toString();
        return value.getClass().getSimpleName() + "(" + listed.substring(1, listed.length() - 1) + ")";
    }

    private static String listed(Iterable<?> entries, int depth) throws ReflectiveOperationException {
        List<String> texts = new ArrayList<>();
        for (Object entry : entries) {
            if (texts.size() == MOST_ENTRIES || depth >= DEEPEST) {
                texts.add("...");
                break;
            }
            texts.add(described(entry, depth + 1));
        }
        return String.join(", ", texts);
    }
}
