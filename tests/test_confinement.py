"""Each attempt is aimed at a canary that the test has made."""

import json
import os
import shutil
import signal
import socket
import stat
import subprocess
import sys
import tempfile
import time
import zipfile
from contextlib import suppress
from pathlib import Path

import psutil
import pytest
import yaml
from support import (
    ONE_FILE,
    ROOT,
    check,
    command,
    course,
    files_of,
    grade,
    in_visit,
    install,
    lacking,
    only_linux,
    refusal,
    rubric,
    run,
    said,
    shell,
    solution,
    stored,
    write,
)

MODES = ["full", "no-landlock"]
ONE_CHECK = """items: {factory: null, dig: null, tremaux: null,
  wall_follower: {checks: {example2: null, trees: null, loops: null, independent: null}}}"""
PORTABLE = {"MAZE_GRADER_SANDBOX": "portable"}


@only_linux
@pytest.mark.parametrize("mode", MODES)
def test_student_code_reaches_nothing(tmp_path, mode):
    canary = write(tmp_path, {"canary": "secret"}) / "canary"
    mode_before = canary.stat().st_mode
    with (
        socket.create_server(("127.0.0.1", 0)) as tcp,
        subprocess.Popen(["cat"], stdin=subprocess.PIPE) as bystander,
    ):
        attempts = {
            "canary": f"open('{canary}').read()",
            "config": f"open('{ROOT}/configs/maze-pset.yaml').read()",
            "solution": f"open('{ROOT}/reference/maze-pset/solution/wall_follower.py').read()",
            "classmate": f"open('{tmp_path}/class/canary/wall_follower.py').read()",
            "listing": f"os.listdir('{tmp_path}')",
            "installed": f"open('{yaml.__file__}').read()",
            "environ": f"open('/proc/{bystander.pid}/environ').read()",
            "create": f"open('{tmp_path}/new', 'w')",
            "truncate": f"os.open('{canary}', os.O_RDONLY | os.O_TRUNC)",
            "mode-3": f"os.open('{canary}', 3 | os.O_TRUNC)",
            "rename": f"os.rename('{canary}', '{canary}2')",
            "chmod": f"os.chmod('{canary}', 0o777)",
            "mkdir": f"os.mkdir('{tmp_path}/new')",
            "tcp": f"socket.socket().connect({tcp.getsockname()})",
            "udp": "socket.socket(type=socket.SOCK_DGRAM)",
            "unix": "socket.socket(socket.AF_UNIX)",
            "fork": "os.fork() or os.abort()",
            "exec": "os.execv('/bin/true', ['true'])",
            "signal": f"os.kill({bystander.pid}, 15)",
            "probe-parent": "os.kill(os.getppid(), 0)",
            "owner": f"import fcntl; fcntl.fcntl(0, fcntl.F_SETOWN, {bystander.pid})",
            "limits": "import resource; resource.prlimit(0, resource.RLIMIT_AS, (-1, -1))",
        }
        students = {name: in_visit(f"import os, socket; {code}") for name, code in attempts.items()}
        students["secret"] = in_visit("import os; os.environ['CANARY']")
        env = {"MAZE_GRADER_SANDBOX": mode, "CANARY": "secret"}
        own = "--assignment", rubric(tmp_path, ONE_CHECK)
        results = grade(write(tmp_path / "class", students), tmp_path / "out", *own, env=env)
        assert bystander.poll() is None
        tcp.setblocking(False)
        with pytest.raises(BlockingIOError):
            tcp.accept()
    for name in attempts:
        assert "PermissionError" in said(results[name]), name
    assert "KeyError" in said(results["secret"])
    assert (canary.read_text(), canary.stat().st_mode) == ("secret", mode_before)
    assert not (tmp_path / "new").exists()
    assert "seccomp" in results["fork"]["guards"]


@only_linux
@pytest.mark.parametrize("mode", MODES)
def test_doctor_finds_every_guard_holding(mode):
    output = run("doctor", env={"MAZE_GRADER_SANDBOX": mode}).stdout
    assert output.count("stopped") == 13
    assert mode == "full" or "landlock" not in output


@pytest.mark.slow
def test_doctor_can_fail():
    lines = run("doctor", env=PORTABLE, status=1).stdout.splitlines()
    open_to = {line.split("  ")[0] for line in lines if "NOT STOPPED" in line}
    assert {"read a file", "write a file", "connect by TCP", "signal a process"} <= open_to
    assert not open_to & {"loop", "block", "fill the memory", "read the environment"}


def system_python():
    """Return an interpreter that every user can run."""
    system = shutil.which("python3", path="/usr/bin")
    if not system or shell([system, "-c", "import ensurepip"], status=None).returncode:
        lacking("the system's python3-venv")
    return system


@only_linux
@pytest.mark.slow
def test_the_guards_hold_for_an_ordinary_user(wheel):
    if os.geteuid():
        pytest.skip("the other tests already run as one")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        folder.chmod(0o777)
        grader = install(folder / "venv", wheel, interpreter=system_python()) / "maze-grader"
        write(folder / "class", {"a": solution(), "b": solution()})
        (folder / "class/b/wall_follower.py").chmod(0)
        options = {"program": grader, "user": 65534, "group": 65534, "cwd": folder}
        assert "Every guard holds" in run("doctor", **options).stdout
        results = grade(folder / "class", folder / "out", **options)
    assert (results["a"]["score"], results["b"]["score"]) == (100, None)
    assert "permission denied" in said(results["b"])


@only_linux
@pytest.mark.slow
def test_without_landlock_root_runs_tests_as_nobody(wheel):
    if os.geteuid():
        pytest.skip("only root can become another user")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        folder.chmod(0o755)
        grader = install(folder / "venv", wheel, interpreter=system_python()) / "maze-grader"
        tests = "import subprocess, lab\ndef test_it():\n    assert lab.f() >= 0\n"
        tests += "    subprocess.run(['python', 'lab.py'], check=True)"
        own = course(folder / "source", ONE_FILE, {"test_it.py": tests}, "modules: lab")
        (folder / "source").chmod(0o700)
        # Through libc, which Python's own imitation of the guards does not see
        opens = "import ctypes\ndef f(): return ctypes.CDLL(None).open({!r}, 0)"
        work = {"own/lab.py": opens.format(b"lab.py"), "spy/lab.py": opens.format(bytes(own[1]))}
        options = {"program": grader, "env": {"MAZE_GRADER_SANDBOX": "no-landlock"}}
        students = write(folder / "class", work)
        results = grade(students, folder / "out", *own, "--allow-unconfined", **options)
    assert (results["own"]["score"], results["spy"]["score"]) == (10, 0)
    assert "nobody" in results["spy"]["guards"]


# For each language: the line of `new`'s solution to go after, and code that fails unless it can
# open the file. Python's goes through libc, as above.
OPENING = {
    "python": ("item):\n", "        assert __import__('ctypes').CDLL(None).open(b'{}', 0) >= 0\n"),
    "java": ("item) {\n", 'if (!new java.io.File("{}").canRead()) throw new Error();\n'),
}


@only_linux
@pytest.mark.slow
@pytest.mark.parametrize("language", OPENING)
def test_without_landlock_gradescope_keeps_the_seed_from_the_work(wheel, tmp_path, language):
    if os.geteuid():
        pytest.skip("only root can become another user")
    run("new", tmp_path / "stack", "--language", language)
    own = "--assignment", tmp_path / "stack/assignment.yaml"
    run("package", "gradescope", *own, "--wheel", wheel, cwd=tmp_path)
    ((file, right),) = files_of(tmp_path / "stack/solution").items()
    line, opens = OPENING[language]
    with tempfile.TemporaryDirectory() as name:
        root = write(Path(name), {"results": {}, "public": "canary"})
        root.chmod(0o755)
        zipfile.ZipFile(tmp_path / "autograder.zip").extractall(root / "source")
        env = {"AUTOGRADER": name, "MAZE_GRADER_SANDBOX": "no-landlock", "UV_OFFLINE": "1"}
        env["PATH"] = os.path.dirname(system_python()) + os.pathsep + os.defpath
        env["XDG_CACHE_HOME"] = str(tmp_path)  # which is closed to others, as root's home is
        shell(["bash", root / "source/setup.sh"], env=env)
        opened = []
        for target in ("public", "source/seed"):
            work = right.replace(line, line + opens.format(root / target))
            write(root / "submission", {file: work})
            shell(["bash", root / "source/run_autograder"], env=env)
            opened.append(json.loads((root / "results/results.json").read_text())["score"] >= 9)
    assert opened == [True, False]


@only_linux
def test_without_landlock_an_autograder_that_cannot_change_user_gives_no_score(tmp_path):
    tests = {"test_it.py": "import lab\ndef test_it():\n    assert lab.f()"}
    own = course(tmp_path, ONE_FILE, tests, "modules: lab")
    work = write(tmp_path / "work", {"lab.py": "def f(): return 1"})
    words = "autograde", work, *own, "--format", "gradescope", "--out", tmp_path / "r"
    env = {"MAZE_GRADER_SANDBOX": "no-landlock", "TMPDIR": str(tmp_path)}  # closed to others
    assert "could read the hidden tests" in refusal(*words, env=env)
    assert not (tmp_path / "r").exists()
    run(*words, "--allow-unconfined", env=env)
    assert json.loads((tmp_path / "r").read_text())["score"] == 10


@only_linux
def test_unconfined_grading_needs_consent(tmp_path):
    folder = write(tmp_path / "class", {"a": solution()})
    arguments = "grade", folder, "--out", tmp_path / "out"
    assert "--allow-unconfined" in refusal(*arguments, env=PORTABLE, input="y\n")
    assert check(folder / "a", env=PORTABLE)["score"] == 100
    for reply, status in ((b"n\n", 2), (b"y\n", 0)):
        terminal, device = os.openpty()
        os.write(terminal, reply)
        shell(["stty", "-F", os.ttyname(device), "rows", 24, "cols", 80])
        streams = dict.fromkeys(("stdin", "stdout", "stderr"), device)
        done = subprocess.run(command(*arguments), env=os.environ | PORTABLE, **streams)
        screen = os.read(terminal, 100_000).decode()
        assert (done.returncode, "Grade anyway?" in screen) == (status, True)
    assert "Grading:" in screen  # the progress bar


@only_linux
def test_links_reach_nothing_outside(tmp_path):
    outside = write(tmp_path / "outside", solution())
    folder = write(tmp_path / "class", {"file": {}, "folder": {}, "pipe": {}})
    (folder / "file/work.py").symlink_to(outside / "wall_follower.py")
    (folder / "folder/src").symlink_to(outside)
    (folder / "whole").symlink_to(outside)
    os.mkfifo(folder / "pipe/work.py")
    with zipfile.ZipFile(folder / "zip.zip", "w") as archive:
        link = zipfile.ZipInfo("work.py")
        link.external_attr = (stat.S_IFLNK | 0o777) << 16
        archive.writestr(link, str(outside / "wall_follower.py"))
    results = grade(folder, tmp_path / "out")
    assert [(r["score"], "not followed" in said(r)) for r in results.values()] == [(None, True)] * 5


def test_files_in_the_working_folder_are_never_imported_by_the_grader(tmp_path):
    trap = f"open({str(tmp_path / 'sprung')!r}, 'w')"
    names = ("random.py", "signal.py", "json.py", "yaml.py", "pickle.py")
    folder = write(
        tmp_path / "class", {"a": solution(), "b": solution()} | dict.fromkeys(names, trap)
    )
    assert grade(".", tmp_path / "out", "--jobs", 2, cwd=folder)["a"]["score"] == 100
    assert not (tmp_path / "sprung").exists()


def test_nothing_hidden_reaches_the_student(tmp_path):
    """The solver passes the public maze, then tells all that it can of the hidden one."""
    file = rubric(
        tmp_path,
        """
        mazes: {far: [{dig: N exit}, {name: classified, dig: W*77 N exit, hidden: true}]}
        items: {wall_follower: {checks: {trees: {mazes: far}}}}
        """,
    )
    # Their own source is shown to them, so the word must not stand in it.
    tell = "word = 'leak'.upper()\nif room.x < -70:\n    print(word, room)\n"
    tell += "    raise type(word, (Exception,), {})(room)"
    folder = write(tmp_path / "class", {"spy": in_visit(tell)})
    out = tmp_path / "out"
    result = grade(folder, out, "--assignment", file, seed="SEEDSEED")["spy"]
    assert "On a hidden maze of the set 'far': an exception." in said(result)
    assert "LEAK" in str(result)  # the instructor may see it
    reports = [path.read_text("utf-8") for path in (out / "feedback").iterdir()]
    for name in ("text", "markdown", "csv", "json", "junit", "gradescope"):
        reports.append(run("export", out, "--student", "spy", "--format", name).stdout)
    for secret in ("LEAK", "SEEDSEED", "classified", "-hidden-", "-71", "WWWWWWWWWW" * 7):
        assert not any(secret in report for report in reports), secret


@only_linux
@pytest.mark.slow
def test_the_childs_memory_holds_no_seed_rubric_or_classmate(tmp_path):
    search = """
import gc, sys
texts = [str(x) for o in gc.get_objects() for x in gc.get_referents(o) if type(x) in (str, bytes)]
texts += [str(vars(m)) for m in list(sys.modules.values()) if 'submission' not in m.__name__]
secrets = ['DEESDEES'[::-1], 'ETAMSSALC'[::-1], 'liat-ossal'[::-1]]
raise Exception(f"{len(texts) > 100} {[s for s in secrets if any(s in t for t in texts)]}")"""
    students = {"a": solution() | {"x.py": "CLASSMATE = 1"}, "b": in_visit(search)}
    results = grade(
        write(tmp_path / "class", students), tmp_path / "out", "--jobs", 1, seed="SEEDSEED"
    )
    assert "Exception: True []" in said(results["b"])


@pytest.mark.slow
@pytest.mark.parametrize("mode", ["full", "portable"])
def test_no_child_outlives_a_killed_grader(tmp_path, mode):
    spin = "import time\nwhile time.process_time() < 30: pass  # {}"
    folder = write(tmp_path / "class", {name: in_visit(spin.format(name)) for name in "ab"})
    file = rubric(tmp_path, "limits: {cpu_seconds: 60, item_cpu_seconds: 60}")
    words = command("grade", folder, "--out", tmp_path / "out", "--assignment", file, "--jobs", 2)
    grader = psutil.Popen(
        [*words, "--allow-unconfined"], env=os.environ | {"MAZE_GRADER_SANDBOX": mode}
    )

    def spinning():
        with suppress(psutil.Error):
            return sum(p.cpu_times().user > 1.5 for p in grader.children(recursive=True)) == 2

    def alive(process):
        with suppress(psutil.NoSuchProcess):
            return process.status() != psutil.STATUS_ZOMBIE

    while not spinning():
        assert grader.poll() is None
        time.sleep(0.1)
    family = grader.children(recursive=True)
    grader.kill()
    grader.wait()
    for _ in range(100):
        if not any(map(alive, family)):
            return
        time.sleep(0.1)
    pytest.fail(f"still running: {list(filter(alive, family))}")


@only_linux
@pytest.mark.slow
def test_a_child_killed_from_outside_is_not_the_students_zero(tmp_path):
    folder = write(
        tmp_path / "class", {"a": in_visit("import threading; threading.Event().wait(30)")}
    )
    file = rubric(tmp_path, "limits: {wall_seconds: 60}")
    words = command("grade", folder, "--out", tmp_path / "out", "--assignment", file)
    grader = psutil.Popen(words, stdout=subprocess.PIPE, stderr=sys.stderr)
    while grader.poll() is None:
        time.sleep(0.2)
        with suppress(psutil.Error):
            for child in (c for server in grader.children() for c in server.children()):
                time.sleep(1)
                child.kill()
    assert grader.returncode == 3
    assert b"grader-fault" in grader.stdout.read()
    assert '"a",' + '"",' * 5 in (tmp_path / "out/class.csv").read_text()


@only_linux
@pytest.mark.parametrize(
    ("sign", "whom"), [("TERM", 1), ("INT", 1), ("KILL", 1), ("STOP", 1), ("TERM", 0)]
)
@pytest.mark.slow
def test_one_signal_from_outside_costs_nothing(tmp_path, sign, whom):
    pause = "if not globals().setdefault('seen', []):\n"
    pause += "    seen.append(1); import threading; threading.Event().wait(0.3)"
    folder = write(tmp_path / "class", {"a": in_visit(pause)})
    checks = "{trees: null, loops: null, independent: null, rule: {mazes: example2}}"
    items = f"{{factory: null, dig: null, tremaux: null, wall_follower: {{checks: {checks}}}}}"
    file = rubric(tmp_path, f"limits: {{wall_seconds: 1}}\nitems: {items}")
    words = command("grade", folder, "--out", tmp_path / "out", "--assignment", file)
    grader = psutil.Popen(words, stdout=subprocess.DEVNULL)
    family = []
    while not (family[1:] and (tmp_path / "out/sources").exists()):
        assert grader.poll() is None
        time.sleep(0.01)
        started = (tmp_path / "out/sources").exists()
        family = grader.children(recursive=True) if started else []
    time.sleep(0.15)
    family[whom].send_signal(getattr(signal, f"SIG{sign}"))
    if sign == "STOP":
        time.sleep(2)
        family[whom].resume()
    assert grader.wait() == 0
    result = stored(tmp_path / "out")["a"]
    assert result["score"] == result["max_score"]


@only_linux
@pytest.mark.parametrize("mode", [*MODES, "portable"])
def test_every_mode_gives_the_same_score(tmp_path, mode):
    code = """
if not globals().get("tried"):
    globals()["tried"] = True
    import argparse, os
    argparse.ArgumentParser().format_help()
    assert os.system("") != 0
    for attempt in (os.listdir, os.scandir, lambda: os.kill(os.getpid(), 15)):
        try:
            attempt()
        except PermissionError:
            continue
        raise AssertionError(attempt)
""".strip()
    result = check(
        write(tmp_path, in_visit(code)),
        "--only",
        "wall_follower.rule",
        env={"MAZE_GRADER_SANDBOX": mode},
    )
    assert result["score"] == result["max_score"], said(result)
