"""Under a pytest check, work runs as it would anywhere: real files, importer, clock and stdin."""

import os
import textwrap

import pytest
from support import (
    ONE_FILE,
    check,
    course,
    failed_tests,
    grade,
    notebook,
    only_linux,
    refusal,
    run,
    said,
    write,
)

WORK = {
    "lab.py": """
        import random
        from dataclasses import dataclass
        try:
            import numpy_is_not_here
        except ImportError:
            numpy_is_not_here = None
        from tools import twice

        WORDS = open("words.txt").read().split()

        @dataclass
        class Account:
            balance: "int"

        def own_data():
            return open("mine.csv").read()

        def ask():
            return twice(input("Name? "))

        def roll():
            random.seed()
            return random.random(), random.Random().random(), random.SystemRandom().random()
    """,
    "tools.py": "def twice(x):\n    return x * 2\n",
    "script.py": "print(int(input()) * 2, __name__)\n",
    "shop/__init__.py": "from .cart import total\n",
    "shop/cart.py": "from . import prices\ndef total(xs):\n    return sum(map(prices.of, xs))\n",
    "shop/prices.py": "of = len\n",
    "mine.csv": "1,2",
    "words.txt": "their own copy",
    "random.py": "raise SystemExit('a scratch file')\n",
}
WORK = {name: textwrap.dedent(text) for name, text in WORK.items()}
TESTS = """
    import asyncio, importlib, inspect, io, os, pickle, runpy, shutil, sqlite3, sys, time, unittest
    from pathlib import Path
    import pytest
    import lab
    from shop import total
    from .helpers import cases_of

    @pytest.mark.parametrize("case", cases_of(lab.ask.__name__))
    def test_listed_by_the_work(case, monkeypatch):
        monkeypatch.setattr("sys.stdin", io.StringIO(case))
        assert lab.ask() == case * 2

    def test_names(pytestconfig):
        assert (lab.__name__, lab.Account.__module__) == ("lab", "lab")
        assert Path(lab.__file__) == Path(__file__).parent.parent / "lab.py" == Path("lab.py").resolve()
        assert pytestconfig.getoption("--level") == 3 and pytestconfig.started

    def test_data():
        assert (lab.WORDS, lab.own_data()) == (["the", "course's"], "1,2")

    def test_package():
        assert total(["ab", "c"]) == 3

    def test_scripts(monkeypatch, capsys):
        monkeypatch.setattr("sys.stdin", io.StringIO("1\\n2\\n3\\n"))
        import script
        importlib.reload(script)
        runpy.run_path("script.py", run_name="__main__")
        assert capsys.readouterr().out == "2 script\\n4 script\\n6 __main__\\n"

    def test_pickle_and_source():
        assert pickle.loads(pickle.dumps(lab.Account(3))) == lab.Account(3)
        assert "twice(" in inspect.getsource(lab.ask)

    class TestAsync(unittest.IsolatedAsyncioTestCase):
        async def test_it(self):
            self.assertEqual(await asyncio.to_thread(total, ["abc"]), 3)

    def test_files(tmp_path):
        with sqlite3.connect(tmp_path / "a.db") as db:
            db.execute("create table t (x)")
            db.execute("insert into t values (7)")
        os.utime(tmp_path / "a.db", (1000, 2000))
        shutil.copy2(tmp_path / "a.db", "b.db")
        assert sqlite3.connect("b.db").execute("select x from t").fetchall() == [(7,)]
        assert os.stat("b.db").st_mtime == 2000
        with open(os.devnull, "w") as null:
            print("gone", file=null)

    def test_clock():
        start = time.monotonic(), time.time()
        time.sleep(0.05)
        assert time.monotonic() - start[0] >= 0.05 and start[1] > 1_750_000_000

    def test_chance():
        print(lab.roll())
"""
CONFTEST = """
def pytest_addoption(parser):
    parser.addoption("--level", default=3)
def pytest_sessionstart(session):
    session.config.started = True
"""
ALL = "all: {kind: pytest, file: tests/test_it.py, data: [words.txt, ask.txt], points: 10}"


def full_course(folder):
    files = {
        "tests/test_it.py": textwrap.dedent(TESTS),
        "tests/__init__.py": "",
        "tests/helpers.py": "def cases_of(name):\n    return open(name + '.txt').read().split()\n",
        "ask.txt": "Ada Bo",
        "conftest.py": CONFTEST,
        "words.txt": "the course's",
        "solution": WORK,
        "starter/lab.py": "",
    }
    return course(folder, ALL, files)


def test_right_work_passes_in_any_folder_with_nothing_forgiven_and_the_same_dice(tmp_path):
    folder = write(tmp_path / "class", {"flat": WORK, "deep": {"hw [1]": {"my work": WORK}}})
    results = grade(folder, tmp_path / "out", *full_course(tmp_path))
    for result in results.values():
        assert (result["score"], result["notes"]) == (10, []), said(result)
        assert result["flags"] == ["identical"]
        assert len(result["items"][0]["checks"][0]["runs"]) == 11
    assert results["flat"]["items"][0]["printed"] == results["deep"]["items"][0]["printed"] != ""


@pytest.mark.slow
@pytest.mark.parametrize("mode", ["portable", "no-landlock"])
def test_it_passes_without_the_full_sandbox_too(tmp_path, mode):
    result = check(
        write(tmp_path / "work", WORK), *full_course(tmp_path), env={"MAZE_GRADER_SANDBOX": mode}
    )
    assert result["score"] == 10, said(result)


def test_tests_in_a_folder_of_their_own_may_open_what_is_beside_them(tmp_path):
    files = {
        "tests/test_it.py": "import lab\ndef test_it():\n    assert lab.N == int(open('n.txt').read())",
        "tests/n.txt": "4",
        "solution/src/lab.py": "N = 4",
    }
    own = course(tmp_path, "it: {kind: pytest, file: tests/test_it.py, points: 10}", files)
    assert check(write(tmp_path / "work", {"lab.py": "N = 4"}), *own)["score"] == 10


def test_a_slow_answer_fails_a_test_that_times_it_and_slow_top_level_code_is_kept(tmp_path):
    tests = """import time, lab
def test_fast():
    start = time.time(); lab.f(); assert time.time() - start < 0.2
def test_value():
    assert lab.total == 499999500000"""
    files = {"test_it.py": tests}
    own = course(tmp_path, ONE_FILE, files, "modules: lab")
    code = "import time\ndef f(): time.sleep(0.3)\ntotal = 0\nfor n in range(10**6): total += n\n"
    result = check(write(tmp_path / "work", {"lab.py": code}), *own)
    assert (failed_tests(result), result["flags"]) == (["test_fast"], [])


SPINS = """import time
def f():
    end = time.process_time() + {}
    while time.process_time() < end: pass"""


def slow_course(folder, top=""):
    files = {"test_it.py": "import lab\ndef test_it(): lab.f()", "starter/lab.py": ""}
    return course(folder, ONE_FILE, files | {"solution/lab.py": SPINS.format(0.9)}, top)


@pytest.mark.slow
def test_where_the_solution_is_slow_work_gets_four_times_as_long(tmp_path):
    own = slow_course(tmp_path / "course")
    work = {"slower/lab.py": SPINS.format(2.5), "slowest/lab.py": SPINS.format(9)}
    results = grade(write(tmp_path / "class", work), tmp_path / "out", *own)
    assert (results["slower"]["score"], results["slowest"]["score"]) == (10, 0)
    assert "4 times what the model solution takes" in said(results["slowest"])
    again = run("grade", tmp_path / "class", "--out", tmp_path / "out", *own)
    assert "0 had to be run" in again.stderr
    run("init", tmp_path / "starter", *own)
    starter = write(tmp_path / "starter", {"lab.py": SPINS.format(2.5)})
    assert check(".", cwd=starter)["score"] == 10


def test_a_limit_that_the_solution_cannot_keep_is_refused(tmp_path):
    own = slow_course(tmp_path, "limits: {cpu_seconds: 0.2}")
    assert "even the solution goes past a limit" in refusal("check", tmp_path / "solution", *own)


CELLS = [
    "%matplotlib inline\nfrom IPython.display import Markdown, clear_output\nimport csv",
    "%time rows = list(csv.reader(open('birds.csv')))",
    "%%time\ncount = len(rows)\ndisplay(count, Markdown('# Birds'))",
    "first = %time rows[0]\n!ls",
    "  import asyncio\n  count = await asyncio.sleep(0, count)",
    "this is (not Python",
    "%%writefile mine.py\nONE = 1",
    "import mine\ncount *= mine.ONE",
]


def test_a_notebook_behaves_as_in_jupyter(tmp_path):
    tests = "import hw\ndef test_it():\n    assert (hw.count, hw.first) == (2, ['a', '1'])"
    own = course(tmp_path, ONE_FILE, {"test_it.py": tests}, "modules: hw")
    work = write(tmp_path / "work", {"hw.ipynb": notebook(CELLS), "birds.csv": "a,1\nb,2\n"})
    result = check(work, *own)
    assert (result["score"], result["flags"]) == (10, []), said(result)
    assert "hw.ipynb, cell 6 is not valid Python, and was passed over." in result["notes"]


def test_a_loop_costs_no_later_test_what_earlier_ones_set_up(tmp_path):
    tests = """import lab
SEEN = []
def test_first(): SEEN.append(1)
def test_loops(): lab.f()
def test_last(cache): assert SEEN == [1]"""
    own = course(
        tmp_path, ONE_FILE, {"test_it.py": tests}, "modules: lab\nlimits: {cpu_seconds: 0.2}"
    )
    work = write(tmp_path / "work", {"lab.py": "def f():\n    while True: pass"})
    assert failed_tests(check(work, *own)) == ["test_loops"]


@pytest.mark.slow
def test_a_notebook_plots_with_no_display_and_numpy_is_seeded(tmp_path):
    cells = [
        "import matplotlib.pyplot as plt, numpy as np",
        "plt.plot([1, 2]); plt.title('Birds'); plt.show(); plt.savefig('plot.png')",
        "def draw():\n    np.random.seed()\n    return np.random.rand(), np.random.default_rng().random()",
        "first = np.random.rand()",
    ]
    tests = "import os, hw\ndef test_it():\n    print(hw.first, hw.draw())\n    assert os.stat('plot.png')"
    top = "modules: hw\nlibraries: [matplotlib, numpy]"
    own = course(tmp_path, ONE_FILE, {"test_it.py": tests}, top)
    work = write(tmp_path / "work", {"hw.ipynb": notebook(cells)})
    first, second = check(work, *own), check(work, *own)
    assert (first["score"], first["flags"]) == (10, []), said(first)
    assert first["items"][0]["printed"] == second["items"][0]["printed"] != ""


PROCESSES = """
import subprocess, sys
def test_python():
    done = subprocess.run([sys.executable, "greet.py"], input="Ada", capture_output=True, text=True)
    assert done.stdout.startswith("Hello, Ada")
def test_shell():
    assert subprocess.getoutput("echo Bo | python3 greet.py").startswith("Hello, Bo")
def test_its_own_timeout_and_a_linter():
    waiting = subprocess.Popen(["python", "-c", "input()"], stdin=subprocess.PIPE)
    waiting.kill()
    assert waiting.wait() < 0
    assert subprocess.run(["pycodestyle", "--select=E501", "greet.py"]).returncode == 0
"""
GREET = "import random\nprint('Hello,', input(), random.random())\n"


@only_linux
@pytest.mark.slow
def test_a_test_may_start_the_script_which_is_confined_and_limited(tmp_path):
    canary = write(tmp_path, {"canary.txt": "secret"}) / "canary.txt"
    # Each greets only if it gets through. Even with no guard, each ends by itself.
    attempts = {
        "right": "",
        "reads": f"open({str(canary)!r})",
        "writes": f"open({str(canary)!r}, 'a')",
        "connects": "import socket; socket.socket()",
        "leaves": "import os; os.setsid()",
        "signals": f"import os; os.kill({os.getpid()}, 0)",
        "multiplies": "import os, time\nfor _ in range(40):\n    os.fork() or (time.sleep(1), os._exit(0))",
        "spins": "import time\nwhile time.process_time() < 9: pass",
        "grows": "import subprocess as s, sys\nfor p in [s.Popen([sys.executable, '-c',\n"
        "    'import time; x = b\"x\" * 10**8; time.sleep(2)']) for _ in range(3)]: p.wait()",
    }
    work = {f"{name}/greet.py": f"{code}\n{GREET}" for name, code in attempts.items()}
    files = {"test_it.py": PROCESSES, "solution/greet.py": GREET}
    top = "libraries: [pycodestyle]\nlimits: {cpu_seconds: 1}"
    own = course(tmp_path / "course", ONE_FILE, files, top)
    results = grade(write(tmp_path / "class", work), tmp_path / "out", *own)
    assert results.pop("right")["score"] == 10
    for name, result in results.items():
        assert failed_tests(result)[:2] == ["test_python", "test_shell"], name
        assert "supervisor" in result["guards"]
    assert "did not finish in time" in said(results["spins"])
    assert all("too many processes" in said(results[name]) for name in ("multiplies", "signals"))
    assert canary.read_text() == "secret"


@only_linux
def test_only_tests_that_start_processes_let_the_work_do_so(tmp_path):
    files = {"test_it.py": "import lab\ndef test_it():\n    assert lab.f() == 0"}
    own = course(tmp_path, ONE_FILE, files, "modules: lab")
    work = write(tmp_path / "work", {"lab.py": "import os\ndef f(): return os.system('true')"})
    assert check(work, *own)["score"] == 0


def test_a_test_that_the_sandbox_would_fail_for_everyone_is_refused(tmp_path):
    tests = "import socket, lab\ndef test_it():\n    socket.create_server(('127.0.0.1', 0))"
    files = {"test_it.py": tests, "solution/lab.py": ""}
    own = course(tmp_path, ONE_FILE, files)
    assert "test_it does what the sandbox forbids" in refusal("check", tmp_path / "solution", *own)


@pytest.mark.slow
def test_data_past_the_limit_is_named_if_points_are_lost(tmp_path):
    files = {"test_it.py": "import lab\ndef test_it():\n    assert lab.f()"}
    own = course(tmp_path, ONE_FILE, files, "modules: lab")
    big = {"big.bin": bytes(11 << 20)}
    work = {
        "needs": big | {"lab.py": "def f(): return open('big.bin')"},
        "does-not": big | {"lab.py": "def f(): return 1"},
    }
    results = grade(write(tmp_path / "class", work), tmp_path / "out", *own)
    assert (results["does-not"]["score"], results["does-not"]["flags"]) == (10, [])
    assert "not there for the tests: big.bin" in results["needs"]["reasons"]["unread-files"]
    write(tmp_path / "class", {"needs/big.bin": "small"})
    assert grade(tmp_path / "class", tmp_path / "out", *own)["needs"]["score"] == 10
