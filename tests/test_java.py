"""The problem set in Java."""

import os
import re
import signal
import socket
import subprocess
import time
import zipfile
from contextlib import suppress

import psutil
import pytest
import yaml
from java_troubles import FOLLOWER, GIVEN, RIGHT, SOLVER, TROUBLES, changed, eclipse, in_visit
from support import (
    FULL,
    ROOT,
    SAMPLES,
    check,
    command,
    files_of,
    find,
    grade,
    jdk_tool,
    junit_jars,
    only_linux,
    refusal,
    rubric,
    run,
    said,
    scores,
    shell,
    stored,
    tool,
    under,
    write,
    zipped,
)

JAVA = "--assignment", "maze-pset-java"
JAVA_SAMPLES = ROOT / "submissions/maze-pset-java"


pytestmark = pytest.mark.usefixtures("jdk")


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    folder = tmp_path_factory.mktemp("java")
    write(folder / "class", {name: case[0] for name, case in TROUBLES.items()})
    as_they_are = rubric(folder, "slip_costs: null", "maze-pset-java")
    return grade(folder / "class", folder / "out", "--assignment", as_they_are)


@pytest.mark.parametrize("name", TROUBLES)
@pytest.mark.slow
@pytest.mark.each_jdk
def test_each_gets_the_right_row(results, name):
    _, losses, *phrases = TROUBLES[name]
    result = results[name.removesuffix(".zip")]
    assert scores(result) == ({} if losses is None else FULL | losses), said(result)
    assert (result["score"] is None) == (losses is None)
    for phrase in phrases:
        assert phrase in said(result)
    assert not re.search(r"self\b|None|__init__|create_room|has_wall|raised", said(result))


@pytest.mark.slow
def test_prints_are_kept_and_clutter_is_not_remarked_on(results):
    assert results["prints"]["items"][2]["printed"].startswith('["N"]é')
    assert (results["eclipse"]["notes"], results["eclipse"]["flags"]) == ([], [])


@pytest.mark.slow
def test_eclipse_projects_get_the_diagnosis_of_their_python_twins(installed, tmp_path):
    twins = sorted({p.name for p in SAMPLES.iterdir()} & {p.name for p in JAVA_SAMPLES.iterdir()})
    projects = {f"{name}.zip": zipped(eclipse(files_of(JAVA_SAMPLES / name))) for name in twins}
    write(tmp_path, {"class.zip": zipped(projects)})
    write(tmp_path / "python", {name: files_of(SAMPLES / name) for name in twins})
    options = {"program": installed / "maze-grader", "cwd": tmp_path}
    no_repair = "--assignment", rubric(tmp_path, "", "maze-pset-java")
    java = grade(tmp_path / "class.zip", tmp_path / "java-out", *no_repair, **options)
    python = grade(tmp_path / "python", tmp_path / "python-out", **options)

    def first_mistakes(result):
        items = result["items"]
        return [next(filter(None, (c["mistake"] for c in item["checks"])), "") for item in items]

    assert len(twins) > 7
    assert [first_mistakes(java[name]) for name in twins] == [
        first_mistakes(python[name]) for name in twins
    ]


@pytest.mark.slow
@pytest.mark.each_jdk
def test_chance_and_hash_order_give_the_same_walks_every_time(tmp_path):
    orders = {
        "math": "java.util.Collections.rotate(doors, (int) (Math.random() * 4));",
        "random": "java.util.Collections.shuffle(doors, new java.util.Random());",
        "shuffle": "java.util.Collections.shuffle(doors);",
        "clock": "java.util.Collections.shuffle(doors, new java.util.Random(System.nanoTime()));",
        "local": "java.util.Collections.shuffle(doors, java.util.concurrent.ThreadLocalRandom.current());",  # noqa: E501
        "uuid": "java.util.Collections.rotate(doors, java.util.UUID.randomUUID().hashCode());",
        "secure": "java.util.Collections.shuffle(doors, new java.security.SecureRandom());",
        "reference": "java.util.function.Supplier<java.util.Random> s = java.util.Random::new;"
        "java.util.Collections.shuffle(doors, s.get());",
        "hash-set": "doors = new ArrayList<>(new java.util.HashSet<>(doors));",
        "hash-set-of": "doors = new ArrayList<>(java.util.Set.copyOf(doors));",
        "hash-of-given": "java.util.Collections.rotate(doors, Direction.NORTH.hashCode() % 7);",
        "hash-of-own": "enum E { A } java.util.Collections.rotate(doors, E.A.hashCode() % 7);",
    }
    first = "Direction choice = doors"
    students = {n: changed(RIGHT, SOLVER, first, f"{code} {first}") for n, code in orders.items()}
    folder = write(tmp_path / "class", students)
    fewer = rubric(tmp_path, "items: {factory: null, wall_follower: null}", "maze-pset-java")
    one = grade(folder, tmp_path / "one", *JAVA, "--jobs", 1)
    two = grade(folder, tmp_path / "two", "--assignment", fewer, "--jobs", 2)
    for name in orders:
        assert one[name]["items"][3] == two[name]["items"][1], name
        assert scores(one[name], "before_gate") == FULL
        assert ("random-choices" in one[name]["flags"]) == ("hash" not in name), name


@pytest.mark.slow
@pytest.mark.each_jdk
def test_a_hash_is_given_even_while_garbage_is_collected(tmp_path):
    source = """package mazegrader;
    class Many { public static void main(String[] arguments) {
        int missed = 0;
        for (int n = 0; n < 300_000; n++) {
            Object object = new Object();
            Memory.giveHash(object, 7);
            missed += object.hashCode() == 7 ? 0 : 1;
        }
        System.out.print(missed);
    } }"""
    write(tmp_path, {"Many.java": source})
    ours = ROOT / "grader/languages/java/mazegrader/Memory.java"
    shell([jdk_tool("javac"), "-d", tmp_path, ours, tmp_path / "Many.java"])
    options = "-Xmn4m", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1", "-cp", tmp_path
    assert shell([jdk_tool("java"), *options, "mazegrader.Many"]).stdout == "0"


@pytest.mark.slow
def test_a_library_is_asked_for_then_used_and_handed_out(wheel, tmp_path):
    source = "package junit.framework; public class Assert { public static void fail() {} }"
    write(tmp_path, {"Assert.java": source})
    shell([jdk_tool("javac"), "-d", tmp_path, tmp_path / "Assert.java"])
    name = "junit/framework/Assert.class"
    write(tmp_path, {"junit.jar": zipped({name: (tmp_path / name).read_bytes()})})
    work = changed(
        in_visit("Assert.fail();"), FOLLOWER, "solver;", "solver; import junit.framework.Assert;"
    )
    folder, out = write(tmp_path / "class", {"a": work}), tmp_path / "out"
    result = grade(folder, out, *JAVA)["a"]
    assert (result["score"], result["flags"]) == (70, ["missing-library"])
    line = re.search("libraries: .*", result["remarks"][0])[0]
    file = rubric(tmp_path, line, "maze-pset-java")
    result = grade(folder, out, "--assignment", file)["a"]
    assert (result["score"], result["flags"]) == (100, [])
    run("init", tmp_path / "starter", "--assignment", file)
    assert check(write(tmp_path / "starter", work))["score"] == 100
    run("package", "gradescope", "--assignment", file, "--wheel", wheel, cwd=tmp_path)
    with zipfile.ZipFile(tmp_path / "autograder.zip") as archive:
        assert ".maze-grader/lib/junit.jar" in archive.namelist()
        assert b"jdk" in archive.read("setup.sh")
    assert "is not a jar" in refusal(
        "check", "--assignment", rubric(tmp_path, "libraries: Assert.java", "maze-pset-java")
    )


@only_linux
@pytest.mark.slow
@pytest.mark.each_jdk
def test_student_code_reaches_nothing(tmp_path):
    canary = write(tmp_path, {"canary": "secret"}) / "canary"
    with socket.create_server(("127.0.0.1", 0)) as tcp:
        attempts = {
            "read": f'new java.io.FileReader("{canary}");',
            "rubric": f'new java.io.FileReader("{ROOT}/configs/maze-pset.yaml");',
            "write": f'new java.io.FileWriter("{tmp_path}/new");',
            "connect": f'new java.net.Socket("127.0.0.1", {tcp.getsockname()[1]});',
            "process": f'new ProcessBuilder("/bin/touch", "{tmp_path}/new").start();',
        }
        wrapped = 'try {{ {} }} catch (java.io.IOException e) {{ throw new Error("refused"); }}'
        students = {name: in_visit(wrapped.format(code)) for name, code in attempts.items()}
        results = grade(write(tmp_path / "class", students), tmp_path / "out", *JAVA)
        tcp.setblocking(False)
        with pytest.raises(BlockingIOError):
            tcp.accept()
    assert [name for name in attempts if "Error: refused" not in said(results[name])] == []
    assert not (tmp_path / "new").exists()


@only_linux
@pytest.mark.slow
@pytest.mark.each_jdk
def test_doctor_and_consent(tmp_path):
    assert run("doctor", *JAVA).stdout.count("stopped") == 13
    lines = run("doctor", *JAVA, env={"MAZE_GRADER_SANDBOX": "portable"}, status=1).stdout
    assert lines.count("NOT STOPPED") == 9  # all but the environment and the three limits
    folder = write(tmp_path / "class", {"a": RIGHT})
    for mode in ("no-landlock", "portable"):
        env, out = {"MAZE_GRADER_SANDBOX": mode}, tmp_path / mode
        assert "--allow-unconfined" in refusal("grade", folder, *JAVA, "--out", out, env=env)
        assert grade(folder, out, *JAVA, "--allow-unconfined", env=env)["a"]["score"] == 100


def test_without_a_jdk_java_is_refused_and_python_is_not(tmp_path):
    env = {"PATH": str(tmp_path), "JAVA_HOME": str(tmp_path)}
    assert "Install a JDK, 17 or newer" in refusal(
        "check", JAVA_SAMPLES / "textbook", *JAVA, env=env
    )
    imports = run("check", SAMPLES / "textbook", env=env | {"PYTHONPROFILEIMPORTTIME": "1"}).stderr
    assert set(re.findall(r"languages\.java\.(\w+)", imports)) <= {"plugin"}
    item = "items: {own: {points: 1, checks: {it: {kind: pytest, file: test_it.py, points: 1}}}}"
    mixed = rubric(tmp_path, item, "maze-pset-java")
    assert "cannot judge work in java" in refusal("check", "--assignment", mixed)


@pytest.mark.slow
def test_a_student_goes_from_nothing_to_green(installed, tmp_path):
    grader = {"program": installed / "maze-grader", "cwd": tmp_path}
    run("init", ".", *JAVA, **grader)
    assert " 0/100" in run("check", status=1, **grader).stdout
    workflow = tmp_path / ".github/workflows/check.yml"
    assert "setup-java" in str(yaml.safe_load(workflow.read_text()))
    assert "jdk" in yaml.safe_load((tmp_path / ".gitlab-ci.yml").read_text())["check"]["script"][0]
    write(tmp_path, files_of(JAVA_SAMPLES / "never-turns-back"))
    assert "6  (0, 1) north to (0, 2)" in run("play", "tremaux", **grader).stdout
    for what, seen in (("tremaux", "called next.\nStep 6 -> Room(0, 2)"), ("dig", "Room(0, 1)")):
        run("play", what, "--debug", "debug.java", **grader)
        shell([jdk_tool("javac"), "-d", "build", "debug.java"], cwd=tmp_path)
        assert seen in shell([jdk_tool("java"), "-cp", "build", "maze.Replay"], cwd=tmp_path).stdout
    write(tmp_path, RIGHT)
    assert "28 passed" in shell([installed / "pytest"], cwd=tmp_path).stdout
    shell([jdk_tool("javac"), "-d", "build", "solver/Demo.java"], cwd=tmp_path)
    demo = shell([jdk_tool("java"), "-cp", "build", "solver.Demo"], cwd=tmp_path).stdout
    assert "Ended in EnchantedRoom(2, 0)" in demo
    shell([tool("actionlint"), workflow])


@only_linux
@pytest.mark.slow
@pytest.mark.parametrize("sign", ["TERM", "KILL"])
@pytest.mark.each_jdk
def test_one_signal_from_outside_costs_nothing(tmp_path, sign):
    dawdles = in_visit("java.util.concurrent.locks.LockSupport.parkNanos(3_000_000);")
    folder = write(tmp_path / "class", {"a": dawdles})
    words = command("grade", folder, "--out", tmp_path / "out", *JAVA)
    grader = psutil.Popen(words, stdout=subprocess.DEVNULL)
    before, lasting = set(), set()
    while not lasting:  # the JVM of the slow walks; others are gone in a moment
        assert grader.poll() is None
        time.sleep(0.5)
        with suppress(psutil.Error):
            now = {c for c in grader.children(True) if "mazegrader.Runner" in c.cmdline()}
            before, lasting = now, now & before
    lasting.pop().send_signal(getattr(signal, f"SIG{sign}"))
    assert grader.wait() == 0
    assert scores(stored(tmp_path / "out")["a"]) == FULL


def test_one_project_is_not_taken_for_a_class(tmp_path):
    project = write(tmp_path / "ps3", under("src/", GIVEN | RIGHT))
    assert "one student's work" in refusal("grade", project, *JAVA)


@pytest.mark.parametrize("work", ["starter", "solution"])
@pytest.mark.slow
@pytest.mark.each_jdk
def test_our_java_has_no_warning(tmp_path, work):
    folders = "grader", "reference/*-java/given", f"reference/*-java/{work}"
    sources = [path for folder in folders for path in ROOT.glob(f"{folder}/**/*.java")]
    jars = os.pathsep.join(map(str, junit_jars(4) + junit_jars(5)))
    options = "-Xlint:all,-path", "-Werror", "-cp", jars, "-d", tmp_path
    assert shell([jdk_tool("javac"), *options, *sources]).stderr == ""


def test_the_gate_counts_the_same_steps():
    assert find(check(JAVA_SAMPLES / "textbook", *JAVA), "tremaux.example3")["steps"] == 109


@pytest.mark.slow
def test_the_assignment_and_its_samples_hold(tmp_path):
    """With half the time, since one sample loops in every check on every seed."""
    text = f"samples: {JAVA_SAMPLES}.yaml\nlimits: {{cpu_seconds: 1.5}}"
    hasty = rubric(tmp_path, text, "maze-pset-java", repair=True)
    output = run("verify", "--assignment", hasty, "--seeds", 2).stdout
    assert output.count("ok    sample") == len(os.listdir(JAVA_SAMPLES))
