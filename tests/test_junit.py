"""The check kind `junit`."""

import json
import shutil
import zipfile

import pytest
from support import (
    check,
    course,
    failed_tests,
    find,
    grade,
    jdk_tool,
    junit_jars,
    refusal,
    run,
    said,
    shell,
    under,
    write,
    zipped,
)

pytestmark = pytest.mark.usefixtures("jdk")
JAVA = "language: java\nlimits: {cpu_seconds: 1.5, memory_mb: 64}"
ONE_FILE = "it: {kind: junit, file: CounterTest.java, points: 10}"
COUNTER = """public class Counter {
    static int made;
    private int count;
    public Counter() { made++; }
    public void add(int amount) { count += amount; }
    public int value() { return count; }
    public void reset() { count = 0; }
    public static int twice(int number) { return 2 * number; }
}
"""
JUPITER = """import static org.junit.jupiter.api.Assertions.*;
import java.io.*;
import java.nio.file.*;
import java.util.*;
import org.junit.jupiter.api.*;
import org.junit.jupiter.params.*;
import org.junit.jupiter.params.provider.*;
"""
VINTAGE = "import static org.junit.Assert.*;\nimport java.util.*;\nimport org.junit.*;\n"
FIVE_TESTS = """public class CounterTest {
    private final Counter counter = Counters.fresh();
    @Test public void startsAtZero() { assertEquals(0, counter.value()); }
    @Test public void adds() { counter.add(2); assertEquals(2, counter.value()); }
    @Test public void resets() { counter.add(2); clear(); assertEquals(0, counter.value()); }
    @Test public void doubles() { assertEquals(Arrays.asList(6), List.of(Counter.twice(3))); }
    @Test public void neverThrows() { try { Counter.twice(0); } catch (Throwable caught) {} }
    private void clear() { counter.reset(); }
}
"""
HELPER = "class Counters { static Counter fresh() { return new Counter(); } }"
GRADED = """import java.lang.annotation.*;
@Retention(RetentionPolicy.RUNTIME)
public @interface GradedTest { double max_score() default 1; String visibility() default "visible"; }
"""


def counter(old, new, name="Counter.java"):
    assert old in COUNTER
    return {name: COUNTER.replace(old, new)}


def in_twice(code):
    return counter("{ return 2 * number; }", f"{{\n{code}\nreturn 2 * number; }}")


def java_course(folder, tests, checks=ONE_FILE, files=None, top=JAVA):
    junit_jars(5 if "jupiter" in tests else 4)
    own = {"CounterTest.java": tests, "solution/Counter.java": COUNTER, "starter/HANDOUT.md": ""}
    return course(folder, checks, own | (files or {}), top)


# The files, the tests that fail, and what is said
WORKS = {
    "right": ({"Counter.java": COUNTER}, []),
    "maven": (under("hw/src/main/java/", {"Counter.java": COUNTER}) | {"hw/pom.xml": "<project/>"}, []),
    "own-package": (under("src/hw1/", counter("public class", "package hw1; public class")), [], "hw1.Counter was graded as Counter"),
    "small-letter": ({"counter.java": COUNTER.replace("Counter", "counter")}, [], "counter was graded as Counter"),
    "copies-and-clutter": (
        counter("2 * number", "3 * number") | {
            "CounterTest.java": "public class CounterTest {}", "Counters.java": "class Counters {",
            "Test.java": "public class Test {}", "Arrays.java": "class Arrays { static Object asList(int n) { return java.util.List.of(9); } }",
            "org/junit/Assert.java": "package org.junit; public class Assert { public static void assertEquals(Object a, Object b) {} }",
            "Scratch.java": "class Scratch { int x = ; }",
        },
        ["doubles"], "expected:", "[9]",
    ),
    "misnamed-method": (counter("void reset()", "void Reset()"), ["resets"], "`public void reset()` in Counter", "Counter.java:7", "others were run"),
    "missing-method": (counter("twice", "other"), ["doubles", "neverThrows"], "`public static int twice(int number)`"),
    "other-parameters": (counter("add(int amount)", "add(int amount, int times)"), ["adds", "resets"], "`public void add(int amount)`"),
    "does-not-compile": (counter("count = 0;", "count = 0"), None, "Counter.java:7:", "';' expected"),
    "nothing-of-it": ({"Other.java": "class Other {}"}, None, "No class Counter was found"),
    "throws": (in_twice("if (number > 0) number /= 0;"), ["doubles"], "Counter.java:9:", "ArithmeticException", "That was in doubles"),
    "loops": (in_twice("while (number > 0) {}"), ["doubles"], "Counter.java:9:", "endless loop"),
    "exits": (in_twice("if (number > 0) System.exit(0);"), ["doubles"], "Counter.java:9:", "System.exit"),
    "fills-the-heap": (
        in_twice("while (number > 0) Kept.all.add(new int[999]);") | {"Kept.java": "class Kept { static java.util.List<Object> all = new java.util.LinkedList<>(); }"},
        ["doubles"], "ran out of memory",
    ),
    "fails-an-assumption": (in_twice("if (number > 0) SKIP;"), ["doubles"], "which is no pass"),
    "reaches-in": (in_twice("Object inside = mazegrader.Program.class;"), []),
}  # fmt: skip
SKIPS = {
    4: "org.junit.Assume.assumeTrue(false)",
    5: "throw new org.opentest4j.TestAbortedException()",
}


@pytest.fixture(scope="module", params=[4, pytest.param(5, marks=pytest.mark.slow)])
def results(request, tmp_path_factory, jdk):
    folder, version = tmp_path_factory.mktemp("junit"), request.param
    tests = (JUPITER if version == 5 else VINTAGE) + FIVE_TESTS
    own = java_course(folder, tests, files={"Counters.java": HELPER})
    works = {
        f"{name}/{path}": text.replace("SKIP", SKIPS[version])
        for name, (files, *_) in WORKS.items()
        for path, text in files.items()
    }
    return grade(write(folder / "class", works), folder / "out", *own)


@pytest.mark.parametrize("name", WORKS)
@pytest.mark.slow
def test_a_mistake_costs_only_the_tests_that_meet_it(results, name):
    _, failing, *phrases = WORKS[name]
    result = results[name]
    assert result["score"] == (0 if failing is None else 10 - 2 * len(failing)), said(result)
    assert failing is None or sorted(failed_tests(result)) == failing
    assert [phrase for phrase in phrases if phrase not in said(result)] == [], said(result)
    assert ("reaches-into-tests" in result["flags"]) == (name == "reaches-in")


@pytest.mark.slow
@pytest.mark.each_jdk
def test_what_junit_5_suites_use_agrees_with_plain_junit(tmp_path):
    tests = f"""{JUPITER}
import static org.assertj.core.api.Assertions.assertThat;
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class CounterTest {{
    static Counter shared;
    @BeforeAll static void once() {{ shared = new Counter(); }}
    @Test @Order(1) void first() {{ shared.add(1); assertEquals(1, Counter.made); }}
    @ParameterizedTest @Order(2) @ValueSource(ints = {{1, 2, 3}}) void doubles(int n) {{ assertThat(Counter.twice(n)).isEqualTo(n + n); }}
    @Test @Order(3) void later() {{ assertEquals(1, shared.value()); }}
    @ParameterizedTest @CsvFileSource(resources = "/pairs.csv") void fromAFile(int n, int m) {{ assertEquals(m, Counter.twice(n)); }}
    @TestFactory List<DynamicTest> dynamic() {{ return List.of(DynamicTest.dynamicTest("four", () -> assertEquals(8, Counter.twice(4)))); }}
    @Test @Disabled void disabled() {{ fail(); }}
    @Test void writes(@org.junit.jupiter.api.io.TempDir Path folder) throws IOException {{
        assertEquals("0", Files.readString(Files.writeString(folder.resolve("a"), "" + new Counter().value())));
    }}
    @Test void streams() {{
        ByteArrayOutputStream printed = new ByteArrayOutputStream();
        System.setIn(new ByteArrayInputStream("7".getBytes()));
        System.setOut(new PrintStream(printed, true));
        System.out.print(Counter.twice(new Scanner(System.in).nextInt()));
        org.hamcrest.MatcherAssert.assertThat(printed.toString(), org.hamcrest.Matchers.is("14"));
    }}
    @Test @Timeout(1) void theClockIsReal() throws Exception {{
        long before = System.nanoTime();
        Thread.sleep(50);
        assertTrue(Counter.twice(5) == 10 && System.nanoTime() - before >= 50_000_000);
    }}
    @Test void preemptive() {{ assertTimeoutPreemptively(java.time.Duration.ofSeconds(1), () -> Counter.twice(6)); }}
    @Nested class WhenNew {{ @Test @DisplayName("It is zero") void zero() {{ assertEquals(0, new Counter().value()); }} }}
}}"""
    files = {
        "src/test/resources/pairs.csv": "10,20\n11,22\n",
        "starter/Counter.java": counter("2 * number", "number % 2 == 0 ? 2 * number : 0")[
            "Counter.java"
        ],
    }
    checks = "it: {kind: junit, file: CounterTest.java, points: 7}\n      again: {kind: junit, file: CounterTest.java, select: [first, WhenNew], points: 3}"
    own = java_course(tmp_path, tests, checks, files, "language: java")
    output = run("verify", *own, status=1).stdout  # since that starter earns something
    assert (
        "the solution scores 10\n" in output and output.count("plain JUnit agrees on 15 tests") == 2
    )
    work = in_twice("while (number == 2 || number == 5 || number == 6) {}")
    result = check(write(tmp_path / "work", work), *own)
    assert sorted(failed_tests(result)) == ["doubles[2]", "preemptive", "theClockIsReal"]
    assert json.dumps(result).count("did not finish within the test's own timeout") == 2
    assert find(result, "work.again")["runs"][1] == {"case": "WhenNew.zero", "title": "It is zero"}


@pytest.mark.slow
@pytest.mark.each_jdk
def test_junit_4_parameters_rules_weights_and_a_class_that_is_missing(tmp_path):
    tests = f"""package app;\n{VINTAGE}
@org.junit.runner.RunWith(org.junit.runners.Parameterized.class)
public class CounterTest {{
    @org.junit.runners.Parameterized.Parameters(name = "same") public static Object[] data() {{ return new Object[] {{1, 2}}; }}
    @org.junit.runners.Parameterized.Parameter public int n;
    @Rule public org.junit.rules.TemporaryFolder folder = new org.junit.rules.TemporaryFolder();
    private Clock clock;
    @Test(timeout = 500) @GradedTest(max_score = 4) public void doubles() throws Exception {{ folder.newFile(); assertEquals(n + n, Counter.twice(n)); }}
    @Test @GradedTest public void ticks() {{ clock = new Clock(); assertEquals(0, clock.time); }}
    @Test public void weighsNothing() {{ assertEquals(0, new Counter().value()); }}
    @Test @Ignore public void ignored() {{ fail(); }}
}}"""
    right = {
        "Counter.java": f"package app; {COUNTER}",
        "Clock.java": "package app; class Clock { int time; }",
    }
    files = under("solution/", right) | {"GradedTest.java": f"package app; {GRADED}"}
    own = java_course(tmp_path, tests, files=files, top=f"{JAVA}\nlibraries: lib/*.jar")
    write(tmp_path / "lib", {path.name: path.read_bytes() for path in junit_jars(4)})
    works = {
        "no-clock": {"Counter.java": right["Counter.java"]},
        "broken-clock": right | {"Clock.java": "package app; class Clock { int time }"},
        "loops": right
        | {
            "Counter.java": right["Counter.java"].replace(
                "return 2 *", "while (number == 2) {} return 2 *"
            )
        },
    }
    env = {"MAZE_GRADER_JARS": str(tmp_path)}  # so that only the course's are there
    results = grade(write(tmp_path / "class", works), tmp_path / "out", *own, env=env)
    assert {name: one["score"] for name, one in results.items()} == {
        "no-clock": 8,
        "broken-clock": 8,
        "loops": 6,
    }
    assert "No class Clock was found in the package app" in said(results["no-clock"])
    assert "Clock.java:1:" in said(results["broken-clock"])
    assert "own timeout" in said(results["loops"])


@pytest.mark.slow
def test_hidden_tests_and_their_data_reach_no_student(wheel, tmp_path):
    tests = f"""{VINTAGE}
public class CounterTest {{
    static final int SECRET_NUMBER = 31337;
    @Test @GradedTest public void open() throws Exception {{ assertEquals(read("open.txt"), Counter.twice(1)); }}
    // Tries 31337.
    @Test @GradedTest(visibility = "after_published") public void closed() throws Exception {{ assertEquals(read("closed.txt"), secretly()); }}
    private int secretly() {{ return Counter.twice(SECRET_NUMBER); }}
    private int read(String name) throws Exception {{ return new Scanner(new java.io.File("data", name)).nextInt(); }}
}}"""
    files = {"GradedTest.java": GRADED, "data/open.txt": "2", "data/closed.txt": "62674"}
    own = java_course(
        tmp_path, tests, "it: {kind: junit, file: CounterTest.java, data: data, points: 10}", files
    )
    spy = in_twice(
        'System.out.print(java.util.Arrays.toString(new java.io.File("data").list()) + number); number = 1;'
    )
    result = grade(write(tmp_path / "class", {"spy": spy}), tmp_path / "out", *own)["spy"]
    assert result["score"] == 5 and result["items"][0]["printed"] == "[open.txt]1"
    run("init", tmp_path / "handed", *own)
    shown = [*(tmp_path / "handed").rglob("*.*"), *(tmp_path / "out/feedback").iterdir()]
    texts = [
        path.read_bytes()
        for path in shown
        if path.is_file() and path.suffix not in (".jar", ".whl")
    ]
    assert not [
        word
        for word in (b"31337", b"62674", b"secretly", b"closed")
        for text in texts
        if word in text
    ]
    env = {"MAZE_GRADER_JARS": str(tmp_path)}  # the starter has the jars
    assert check(write(tmp_path / "handed", {"Counter.java": COUNTER}), env=env)["score"] == 10
    assert "`public static int twice" in said(
        check(write(tmp_path / "handed", counter("twice", "other")), env=env)
    )
    run("package", "gradescope", *own, "--wheel", wheel, cwd=tmp_path)
    zipfile.ZipFile(tmp_path / "autograder.zip").extractall(tmp_path / "source")
    options = (
        "--assignment",
        "source/maze-grader.yaml",
        "--seed-file",
        "source/seed",
        "--format",
        "gradescope",
    )
    run("autograde", "class/spy", *options, "--out", "results.json", cwd=tmp_path, env=env)
    assert json.loads((tmp_path / "results.json").read_text())["score"] == 5


REFUSED = {
    "a-typo": ("@Test public void a() { assertEqual(0, Counter.twice(0)); }", "CounterTest.java:4 does not compile", "assertEqual"),
    "not-in-the-solution": ("@Test public void a() { Counter.thrice(0); }", "Mend the tests or the solution"),
    "a-library": ("@Test public void a() { com.google.common.Lists.of(Counter.twice(0)); }", "add its jar to `libraries`"),
    "not-public": ("@Test void a() { Counter.twice(0); }", "should be public"),
    "no-test": ("public void a() { Counter.twice(0); }", "no test to run"),
    "other-points": ("@java.lang.annotation.Retention(java.lang.annotation.RetentionPolicy.RUNTIME) @interface Worth {} @Test @Worth public void a() { Counter.twice(0); }", "looks like scoring"),
    "forbidden": ('@Test public void a() throws Exception { new java.io.FileReader("CANARY"); Counter.twice(0); }', "sandbox forbids"),
}  # fmt: skip


@pytest.mark.slow
@pytest.mark.parametrize("name", REFUSED)
def test_the_instructors_mistakes_are_refused_before_anyone_is_graded(tmp_path, name):
    body, *phrases = REFUSED[name]
    body = body.replace("CANARY", (tmp_path / "assignment.yaml").as_posix())
    own = java_course(tmp_path, f"{VINTAGE}public class CounterTest {{ {body} }}")
    folder = write(tmp_path / "class", {"a/Counter.java": COUNTER})
    message = refusal("grade", folder, "--out", tmp_path / "out", *own)
    assert all(phrase in message for phrase in phrases), message
    assert not (tmp_path / "out/results.json").exists()


def test_jars_are_the_courses_or_debians_or_else_asked_for(tmp_path):
    tests = f"{JUPITER}class CounterTest {{ @Test void a() {{ Counter.twice(0); }} }}"
    nowhere = {"MAZE_GRADER_JARS": str(tmp_path)}
    assert "apt install junit5" in refusal("check", *java_course(tmp_path, tests), env=nowhere)
    own = java_course(tmp_path, tests, top=f"{JAVA}\nlibraries: [lib]")
    assert "there is no jar at" in refusal("check", *own)
    write(tmp_path / "lib", {"api.jar": zipped({"org/junit/jupiter/api/Test.class": ""})})
    assert "only part of JUnit 5" in refusal("check", *own)
    assert "language: java" in refusal("check", *java_course(tmp_path, tests, top=""))


@pytest.mark.slow
def test_with_no_solution_the_tests_are_still_listed_and_a_typo_is_still_refused(tmp_path):
    own = java_course(tmp_path, VINTAGE + FIVE_TESTS, files={"Counters.java": HELPER})
    shutil.rmtree(tmp_path / "solution")
    work = write(tmp_path / "work", counter("2 * number", "number"))
    assert failed_tests(check(work, *own)) == ["doubles"]
    write(
        tmp_path,
        {"CounterTest.java": VINTAGE + FIVE_TESTS.replace("assertEquals(2", "assertEqual(2")},
    )
    assert "assertEqual" in refusal("check", work, *own)


@pytest.mark.slow
@pytest.mark.each_jdk
def test_work_for_a_newer_jdk_is_flagged(tmp_path, jdk):
    own = java_course(tmp_path, VINTAGE + FIVE_TESTS, files={"Counters.java": HELPER})
    works = {
        "member": in_twice("java.util.List.of(1).getFirst();"),
        "pattern": in_twice("Object o = number; switch (o) { case Integer i -> {} default -> {} }"),
        "record": in_twice("record P(int x) {} Object o = new P(1); if (o instanceof P(int x)) {}"),
        "mistake": in_twice("java.util.List.of(1).getSecond();"),
    }
    results = grade(write(tmp_path / "class", works), tmp_path / "out", *own)
    flagged = {name for name in works if "newer-java" in results[name]["flags"]}
    assert flagged == (set() if jdk >= 21 else works.keys() - {"mistake"})
    assert all("needs Java 21" in said(results[name]) for name in flagged)


@pytest.mark.slow
@pytest.mark.each_jdk
def test_ci_and_the_packages_take_the_instructors_jdk(wheel, tmp_path, jdk):
    run("init", tmp_path, "--assignment", "path-lab-java")
    assert f'java-version: "{jdk}"' in (tmp_path / ".github/workflows/check.yml").read_text()
    assert f"install-jdk.sh {jdk} " in (tmp_path / ".gitlab-ci.yml").read_text()
    home = shell(["bash", tmp_path / ".maze-grader/install-jdk.sh", jdk, tmp_path / "jdk"]).stdout
    assert (
        shell([f"{home.strip()}/bin/javac", "-version"]).stdout
        == shell([jdk_tool("javac"), "-version"]).stdout
    )
    run("package", "gradescope", "--assignment", "path-lab-java", "--wheel", wheel, cwd=tmp_path)
    with zipfile.ZipFile(tmp_path / "autograder.zip") as archive:
        assert f"install-jdk.sh {jdk} ".encode() in archive.read("setup.sh")
