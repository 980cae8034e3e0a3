package mazegrader.drivers;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.platform.engine.discovery.DiscoverySelectors.selectClass;
import static org.junit.platform.engine.discovery.DiscoverySelectors.selectUniqueId;

import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import mazegrader.Program;
import mazegrader.Tests;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Disabled;
import org.junit.jupiter.api.DisplayName;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.engine.JupiterTestEngine;
import org.junit.platform.engine.DiscoverySelector;
import org.junit.platform.engine.FilterResult;
import org.junit.platform.engine.TestDescriptor;
import org.junit.platform.engine.TestExecutionResult;
import org.junit.platform.engine.support.descriptor.MethodSource;
import org.junit.platform.launcher.Launcher;
import org.junit.platform.launcher.LauncherDiscoveryRequest;
import org.junit.platform.launcher.PostDiscoveryFilter;
import org.junit.platform.launcher.TestExecutionListener;
import org.junit.platform.launcher.TestIdentifier;
import org.junit.platform.launcher.TestPlan;
import org.junit.platform.launcher.core.LauncherConfig;
import org.junit.platform.launcher.core.LauncherDiscoveryRequestBuilder;
import org.junit.platform.launcher.core.LauncherFactory;

/** Runs in the student's JVM. A test's address is its unique id. */
public final class JUnit5Driver extends Tests implements TestExecutionListener, PostDiscoveryFilter {
    private TestPlan plan;

    public static void run(Program program, String file, List<?> wanted, List<?> left) throws Exception {
        new JUnit5Driver().runIn(program, file, wanted, left);
    }

    public static void main(String[] arguments) throws Exception {
        new JUnit5Driver().runAlone(arguments[0]);
    }

    public static void warmUp(Program program) {
        launcher().execute(new JUnit5Driver().request(List.of(selectClass(Sample.class))));
        loadAll("org/junit/jupiter/params/");
    }

    @Override
    protected void run() {
        List<DiscoverySelector> selectors = new ArrayList<>();
        for (Class<?> kind : classes) {
            if (kind.getEnclosingClass() == null || (kind.isMemberClass() && Modifier.isStatic(kind.getModifiers()))) {
                selectors.add(selectClass(kind));
            }
        }
        Launcher launcher = launcher();
        if (wanted != null && !left.isEmpty()) {
            selectors = oneByOne(launcher.discover(request(selectors)));
        }
        launcher.execute(request(selectors), this);
    }

    /** No filter can leave out one case of a parameterised test, so the others are named. */
    private List<DiscoverySelector> oneByOne(TestPlan found) {
        List<DiscoverySelector> selectors = new ArrayList<>();
        for (Object test : wanted) {
            boolean there = false;
            for (TestIdentifier method : found.getDescendants(found.getRoots().iterator().next())) {
                there |= found.getChildren(method).isEmpty() && holds(method.getUniqueId(), test);
            }
            if (there && !isLeft(test)) {
                selectors.add(selectUniqueId((String) test));
            }
        }
        return selectors;
    }

    private static Launcher launcher() {
        return LauncherFactory.create(LauncherConfig.builder()
                .enableTestEngineAutoRegistration(false)
                .enableTestExecutionListenerAutoRegistration(false)
                .addTestEngines(new JupiterTestEngine())
                .build());
    }

    private LauncherDiscoveryRequest request(List<DiscoverySelector> selectors) {
        return LauncherDiscoveryRequestBuilder.request()
                .selectors(selectors)
                .filters(this)
                .configurationParameter("junit.jupiter.execution.timeout.mode", isTimed() ? "disabled" : "enabled")
                .configurationParameter("junit.jupiter.execution.order.random.seed", "0")
                .build();
    }

    @Override
    public FilterResult apply(TestDescriptor method) {
        String address = method.getUniqueId().toString();
        boolean chosen = wanted == null;
        for (Object other : wanted == null ? List.of() : wanted) {
            chosen |= holds(address, other) && !isLeft(other);
        }
        for (Object other : wanted == null ? left : List.of()) {
            chosen &= !holds(address, other) && !holds(other, address);
        }
        return FilterResult.includedIf(chosen);
    }

    private boolean isLeft(Object test) {
        for (Object other : left) {
            if (holds(other, test)) {
                return true;
            }
        }
        return false;
    }

    private static boolean holds(Object group, Object test) {
        return test.equals(group) || ((String) test).startsWith(group + "/");
    }

    @Override
    public void testPlanExecutionStarted(TestPlan started) {
        plan = started;
    }

    @Override
    public void executionStarted(TestIdentifier one) {
        TestIdentifier method = one;
        while (one.isTest() && (!method.getUniqueId().endsWith(")]") || sourceOf(method) == null)) {
            method = plan.getParent(method).orElseThrow();
        }
        if (one.isTest()) {
            String name = sourceOf(method).getMethodName();
            String title = one.getDisplayName().startsWith(name + "(") ? "" : one.getDisplayName();
            testStarts(one.getUniqueId(), sourceOf(method).getClassName(), name, title);
        } else {
            groupStarts(one.getUniqueId());
        }
    }

    private static MethodSource sourceOf(TestIdentifier one) {
        return one.getSource().orElse(null) instanceof MethodSource source ? source : null;
    }

    @Override
    public void executionSkipped(TestIdentifier one, String reason) {
        ends(one.getUniqueId(), "skipped", null);
    }

    @Override
    public void executionFinished(TestIdentifier one, TestExecutionResult result) {
        String how = List.of("passed", "skipped", "failed").get(result.getStatus().ordinal());
        ends(one.getUniqueId(), how, result.getThrowable().orElse(null));
    }

    /** Is run only to see which classes a run loads. */
    @DisplayName("A sample")
    static final class Sample {
        @BeforeEach
        void setUp() {
            assertEquals(1, new java.util.Scanner(String.format("%d %.1f", 1, 0.5)).nextInt());
        }

        @TestFactory
        Stream<DynamicTest> dynamic() {
            return Stream.of(DynamicTest.dynamicTest("fails", () -> assertEquals("a", "b")));
        }

        @Test
        @Disabled
        void disabled() {}

        @Nested
        final class Inner {
            @Test
            void passes() {
                assertThrows(NumberFormatException.class, () -> Integer.parseInt(""));
            }
        }
    }
}
