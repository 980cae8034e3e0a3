package mazegrader.drivers;

import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import mazegrader.Program;
import mazegrader.Tests;
import org.junit.Assert;
import org.junit.Before;
import org.junit.Test;
import org.junit.internal.runners.ErrorReportingRunner;
import org.junit.runner.Description;
import org.junit.runner.JUnitCore;
import org.junit.runner.Request;
import org.junit.runner.RunWith;
import org.junit.runner.Runner;
import org.junit.runner.manipulation.Filter;
import org.junit.runner.manipulation.NoTestsRemainException;
import org.junit.runner.notification.Failure;
import org.junit.runner.notification.RunListener;

/** Runs in the student's JVM. A test's address is its top class, its own class, and `method#number`. */
public final class JUnit4Driver extends Tests {
    private final Map<Description, Deque<String>> addresses = new HashMap<>(); // two may have one name
    private final Map<String, Integer> counts = new HashMap<>();
    private String top;

    public static void run(Program program, String file, List<?> wanted, List<?> left) throws Exception {
        new JUnit4Driver().runIn(program, file, wanted, left);
    }

    public static void main(String[] arguments) throws Exception {
        new JUnit4Driver().runAlone(arguments[0]);
    }

    public static void warmUp(Program program) {
        new JUnitCore().run(Request.aClass(Sample.class).filterWith(Filter.ALL));
    }

    @Override
    protected void run() {
        for (Class<?> kind : classes) {
            top = kind.getName();
            if (kind.getEnclosingClass() == null && hasTests(kind) && !left.contains(top)) {
                groupStarts(top);
                runClass(kind);
                ends(top, "passed", null);
            }
        }
    }

    private void runClass(Class<?> kind) {
        Runner runner = Request.aClass(kind).getRunner();
        boolean sound = !(runner instanceof ErrorReportingRunner);
        try {
            if (sound) {
                giveAddresses(runner.getDescription());
                new Chosen().apply(runner);
            }
        } catch (NoTestsRemainException none) {
            return;
        }
        JUnitCore core = new JUnitCore();
        core.addListener(new Listener());
        core.run(runner);
    }

    private static boolean hasTests(Class<?> kind) {
        boolean marked = kind.isAnnotationPresent(RunWith.class) || junit.framework.Test.class.isAssignableFrom(kind);
        for (Class<?> owner = kind; owner != null; owner = owner.getSuperclass()) {
            for (Method method : owner.getDeclaredMethods()) {
                marked |= method.isAnnotationPresent(Test.class);
            }
        }
        return marked && (kind.isAnnotationPresent(RunWith.class) || !Modifier.isAbstract(kind.getModifiers()));
    }

    private void giveAddresses(Description description) {
        if (description.isTest() && description.getMethodName() != null) {
            String function = top + "/" + description.getClassName() + "/" + methodOf(description);
            counts.put(function, counts.getOrDefault(function, 0) + 1);
            addresses.putIfAbsent(description, new ArrayDeque<>());
            addresses.get(description).add(function + "#" + counts.get(function));
        }
        for (Description child : description.getChildren()) {
            giveAddresses(child);
        }
    }

    private static String methodOf(Description test) {
        String name = test.getMethodName();
        int end = 0;
        while (end < name.length() && Character.isJavaIdentifierPart(name.charAt(end))) {
            end++;
        }
        return name.substring(0, end);
    }

    private final class Chosen extends Filter {
        @Override
        public boolean shouldRun(Description description) {
            boolean chosen = false;
            for (Description child : description.getChildren()) {
                chosen |= shouldRun(child);
            }
            for (String address : addresses.getOrDefault(description, new ArrayDeque<>())) {
                if (left.contains(address)) {
                    return false;
                }
                chosen |= wanted == null || wanted.contains(address);
            }
            return chosen;
        }

        @Override
        public String describe() {
            return "the chosen tests";
        }
    }

    /** JUnit 4 reports no end of its own for a test that fails, and a failed assumption as a success. */
    private final class Listener extends RunListener {
        private String running;
        private String how;
        private Throwable thrown;

        @Override
        public void testStarted(Description test) {
            running = addresses.containsKey(test) ? addresses.get(test).poll() : null;
            how = "passed";
            thrown = null;
            if (running != null) {
                String title = test.getMethodName().substring(methodOf(test).length());
                testStarts(running, test.getClassName(), methodOf(test), title);
            }
        }

        @Override
        public void testFailure(Failure failure) {
            note("failed", failure);
        }

        @Override
        public void testAssumptionFailure(Failure failure) {
            note("skipped", failure);
        }

        @Override
        public void testFinished(Description test) {
            if (running != null) {
                ends(running, how, thrown);
            }
            running = null;
        }

        private void note(String went, Failure failure) {
            if (running == null) { // as in a @BeforeClass
                String name = failure.getDescription().getClassName();
                ends(name.startsWith(top + "$") ? top + "/" + name : top, went, failure.getException());
            } else if (thrown == null) {
                how = went;
                thrown = failure.getException();
            }
        }
    }

    /** Is run only to see which classes a run loads. */
    public static final class Sample {
        @Before
        public void setUp() {
            Assert.assertTrue(String.format("%d %.1f", 1, 0.5).matches("\\d.*"));
        }

        @Test
        public void passes() {
            Assert.assertArrayEquals(new int[] {1}, new int[] {new java.util.Scanner("1").nextInt()});
            Assert.assertNotNull(org.hamcrest.CoreMatchers.is(List.of(1).stream().map(n -> n + 1).toList()));
        }

        @Test(expected = IllegalStateException.class)
        public void fails() {
            Assert.assertEquals("a", "b");
        }
    }
}
