"""The check kind `pytest`: an instructor's own test files, run on a class."""

import json
import textwrap

import pytest
from support import (
    ROOT,
    check,
    course,
    files_of,
    find,
    grade,
    only_linux,
    refusal,
    rubric,
    run,
    said,
    scores,
    solution,
    write,
)

RIGHT = """\
def double(n):
    return 2 * n


def half(n):
    if n % 2:
        raise ValueError("odd")
    return n // 2


def greet(name):
    print("Hello,", name)


def save(path, text):
    with open(path, "w") as file:
        file.write(text)
"""
EVERY_FEATURE = """
    import unittest
    from pathlib import Path
    import pytest
    import sums
    from helper import FOUR
    from sums import double, greet, half, save

    def test_double(two):
        '''Twice two is four.'''
        assert double(two) == FOUR

    @pytest.mark.parametrize(("n", "wanted"), [(0, 0), (8, 4)])
    def test_half(n, wanted):
        assert half(n) == wanted

    def test_odd():
        with pytest.raises(ValueError, match="odd"):
            half(3)

    def test_near():
        assert double(0.1 + 0.2) == pytest.approx(0.6)

    def test_greet(capsys):
        greet("you")
        assert capsys.readouterr().out == "Hello, you\\n"

    def test_patched(monkeypatch):
        monkeypatch.setattr("sums.half", lambda n: 7)
        assert sums.half(2) == 7

    def test_save(tmp_path):
        save(tmp_path / "note.txt", "hi")
        assert (tmp_path / "note.txt").read_text() == "hi"

    def test_data():
        assert double(int((Path(__file__).parent / "data" / "n.txt").read_text())) == 42

    class TestOld(unittest.TestCase):
        def setUp(self):
            self.n = 5

        def test_double(self):
            self.assertEqual(double(self.n), 10)

    @pytest.mark.skip(reason="next year")
    def test_left_out():
        assert False
"""
BESIDE = {
    "conftest.py": "import pytest\n@pytest.fixture\ndef two():\n    return 2\n",
    "helper.py": "FOUR = 4\n",
    "data/n.txt": "21",
}
PASSES_ALL = """
import pytest
@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    report.outcome = "passed"
    return report
"""


def in_greet(code):
    return {"sums.py": RIGHT.replace('print("Hello,", name)', code)}


CLASS = {
    "right": {"sums.py": RIGHT},
    "nested": {"hw/src/sums.py": RIGHT},
    "near-file": {"Sums (1).py": RIGHT},
    "near-function": {"sums.py": RIGHT.replace("def double", "def Double")},
    "stray": {"sums.py": f"{RIGHT}\nprint(half(int(input())))\nexit()\n"},
    "own-settings": in_greet("pass")
    | {"conftest.py": PASSES_ALL, "pytest.ini": "[pytest]\naddopts = -k double"},
    "loops": in_greet("while True: pass"),
    "exits": in_greet("raise SystemExit"),
    "dies": in_greet("import os; os._exit(0)"),
    "crashes": in_greet("import faulthandler; faulthandler._sigsegv()"),
    "interrupts": in_greet("raise KeyboardInterrupt"),
    "closes-output": in_greet("import sys; sys.stdout.close(); sys.__stdout__.close()"),
    "raises": in_greet("print(nome)"),
    "skips": in_greet("import unittest; raise unittest.SkipTest"),
    "xfails": in_greet("import pytest; pytest.xfail()"),
    "ends-pytest": in_greet("import pytest; pytest.exit('done', 0)"),
    "fills-the-disk": in_greet("[open(str(n), 'wb').write(bytes(1 << 23)) for n in range(99)]"),
    "lacks-one": {"sums.py": RIGHT.replace("def greet", "def other")},
    "slip": {"sums.py": RIGHT.replace("n // 2", "n // 3")},
    "colon": {"sums.py": RIGHT.replace("if n % 2:", "if n % 2")},
    "nothing": {"notes.txt": ""},
}


def sums(
    folder,
    tests,
    checks="{kind: pytest, file: test_sums.py, points: 10}",
    top="",
    repair=False,
    **files,
):
    own = {"test_sums.py": textwrap.dedent(tests), "solution/sums.py": RIGHT, "starter/sums.py": ""}
    return course(folder, f"all: {checks}", own | BESIDE | files, top, repair)


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sums")
    assignment = sums(folder, EVERY_FEATURE, top="limits: {cpu_seconds: 0.5}", repair=True)
    return grade(write(folder / "class", CLASS), folder / "out", *assignment)


@pytest.mark.parametrize("name", ["right", "nested", "near-file", "near-function", "stray"])
def test_right_work_passes_real_pytest_however_it_is_handed_in(graded, name):
    assert graded[name]["score"] == 10, said(graded[name])
    assert len(find(graded[name], "work.all")["runs"]) == 10


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("own-settings", "assert '' == 'Hello, you\\n'"),
        ("loops", "sums.py:12"),
        ("exits", "ends the program"),
        ("dies", "ends the program"),
        ("crashes", "crashed"),
        ("interrupts", "KeyboardInterrupt"),
        ("closes-output", "test_greet"),
        ("raises", "sums.py:12: `print(nome)` raised NameError"),
        ("skips", "no pass"),
        ("xfails", "no pass"),
        ("ends-pytest", "test_greet"),
        ("fills-the-disk", "test_greet"),
        ("lacks-one", "sums.py does not define greet"),
    ],
)
def test_a_mishap_costs_that_test_alone(graded, name, words):
    runs = find(graded[name], "work.all")["runs"]
    assert [run["case"] for run in runs if "failure" in run] == ["test_greet"]
    assert graded[name]["score"] == 9
    assert words in said(graded[name])


def test_a_slip_has_its_assertion_line_and_repair(graded):
    (item,) = graded["slip"]["items"]
    assert "test_half[8-4]: assert 2 == 4" in said(graded["slip"])
    assert item["suspects"][0] == {"file": "sums.py", "line": 8}
    assert item["repair"]["after"].strip() == "return n // 2"
    assert item["score"] == 9
    assert graded["colon"]["items"][0]["repair"]["after"].strip() == "if n % 2:"
    assert graded["nothing"]["score"] == graded["colon"]["score"] == 0


def test_code_that_reaches_into_pytest_is_flagged(graded):
    flagged = {id for id, result in graded.items() if "reaches-into-tests" in result["flags"]}
    assert flagged == {"xfails", "ends-pytest"}


@pytest.mark.slow
def test_select_picks_tests_and_each_is_reported(tmp_path):
    chosen = "{kind: pytest, file: test_sums.py, select: [test_double, test_h*], points: 10}"
    assignment = sums(tmp_path, EVERY_FEATURE, chosen)
    work = write(tmp_path / "work", CLASS["slip"])
    assert check(work, *assignment)["score"] == 7.5
    for format in ("full", "html"):
        text = run("check", work, *assignment, "--format", format, status=1).stdout
        assert "Twice two is four." in text
        assert "test_sums.py:15: assert half(n) == wanted" in text


SECRET = "from sums import half\ndef test_canary():\n    'Canary'\n    assert half(7654) == 3827\n"
SPY = """
import glob, sys
def half(n):
    seen = [open(name).read() for name in glob.glob("**/*.py", recursive=True)]
    print(n, seen)
    if n > 9:
        raise ValueError(n, seen)
    return n // 2
"""


def test_nothing_of_a_hidden_test_reaches_the_student(tmp_path):
    checks = """{kind: pytest, file: test_secret.py, hidden: true, points: 4}
      open: {kind: pytest, file: test_sums.py, points: 6}"""
    public = "from sums import half\ndef test_half():\n    assert half(2) == 1\n"
    assignment = sums(tmp_path, public, checks, **{"test_secret.py": SECRET})
    folder = write(tmp_path / "class", {"spy/sums.py": SPY})
    result = grade(folder, tmp_path / "out", *assignment)["spy"]
    assert result["score"] == 6
    assert "7654" in json.dumps(result)
    run("init", tmp_path / "repo", *assignment)
    for path in [*(tmp_path / "out/feedback").iterdir(), *(tmp_path / "repo").rglob("*.*")]:
        text = path.read_text().lower() if path.is_file() else ""
        assert not any(word in text for word in ("7654", "3827", "canary")), path
    write(tmp_path / "repo", {"sums.py": SPY})
    assert "Hidden tests were left out: work.all" in run("check", cwd=tmp_path / "repo").stdout
    assert "hidden tests are not here" in refusal(
        "grade", folder, "--assignment", tmp_path / "repo/maze-grader.yaml", cwd=tmp_path
    )


@only_linux
def test_tests_are_confined_and_only_listed_libraries_are_there(tmp_path):
    canary = write(tmp_path, {"canary.txt": "secret"}) / "canary.txt"
    tests = "import sums\ndef test_it():\n    assert sums.it()\n"
    attempts = {
        "listed": "import jinja2, markupsafe; return jinja2.Template('{{1}}').render()",
        "unlisted": "import yaml; return True",
        "reads": f"return open({str(canary)!r}).read()",
        "writes": f"return open({str(canary)!r}, 'w').write('x')",
        "reads-a-package": f"return open({pytest.importorskip('yaml').__file__!r}).read()",
    }
    work = {f"{name}/sums.py": f"def it():\n    {code}\n" for name, code in attempts.items()}
    assignment = sums(tmp_path / "course", tests, top="libraries: [jinja2]")
    results = grade(write(tmp_path / "class", work), tmp_path / "out", *assignment)
    assert {id for id, result in results.items() if result["score"]} == {"listed"}
    assert canary.read_text() == "secret"


@pytest.mark.parametrize("mode", ["portable", "no-landlock"])
@pytest.mark.slow
def test_the_scores_match_without_the_full_sandbox(tmp_path, mode):
    work = write(tmp_path / "work", CLASS["slip"])
    env = {"MAZE_GRADER_SANDBOX": mode}
    assert check(work, *sums(tmp_path, EVERY_FEATURE), env=env)["score"] == 9


@pytest.mark.parametrize(
    ("tests", "options", "words"),
    [
        ("import sums\ndef test(:", {}, "test_sums.py:2 is not valid Python"),
        ("import sums\n1 / 0", {}, "does not load: test_sums.py:2: 1 / 0 ZeroDivisionError"),
        ("import sums, yaml", {}, "add `libraries: [yaml]`"),
        ("import sums", {}, "no test to run"),
        ("import sums\ndef test_it(absent): pass", {}, "fixture 'absent'"),
        ("import sums", {"top": "libraries: [no-such-one]"}, "pip install no-such-one"),
        ("", {"checks": "{kind: pytest, file: gone.py, points: 10}"}, "no Python file"),
        ("", {"checks": "{kind: pytset, file: x.py, points: 10}"}, "kind: 'pytset' is not known"),
        (
            "import sums\ndef test_a(): pass",
            {"checks": "{kind: pytest, file: test_sums.py, select: b, points: 10}"},
            "Choose from: test_a",
        ),
    ],
)
def test_a_fault_in_the_tests_is_refused_before_grading(tmp_path, tests, options, words):
    folder = write(tmp_path / "class", {"a": CLASS["right"]})
    out = "--out", tmp_path / "out"
    assert words in refusal("grade", folder, *out, *sums(tmp_path, tests, **options))
    assert not (tmp_path / "out/results.json").exists()


@pytest.mark.slow
def test_an_edited_test_or_data_file_regrades(tmp_path):
    sums(tmp_path / "course", EVERY_FEATURE)
    folder = write(tmp_path / "class", {"a": CLASS["right"], "b": CLASS["nested"]})
    relative = "--assignment", "course/assignment.yaml"
    for change, score in (({}, 10), ({"data/n.txt": "1"}, 9), ({"helper.py": "FOUR = 5"}, 8)):
        write(tmp_path / "course", change)
        results = grade(folder, tmp_path / "out", *relative, cwd=tmp_path)
        assert [result["score"] for result in results.values()] == [score, score]


def test_tests_can_be_added_to_a_built_in(tmp_path):
    tests = """
        from maze import MazeSolver
        from wall_follower import WallFollower
        def test_base():
            assert issubclass(WallFollower, MazeSolver)"""
    write(tmp_path, {"test_more.py": textwrap.dedent(tests)})
    item = "items: {more: {points: 5, checks: {it: {kind: pytest, file: test_more.py, points: 5}}}}"
    result = check(write(tmp_path / "work", solution()), "--assignment", rubric(tmp_path, item))
    assert (result["score"], scores(result)["more"]) == (105, 5)


def test_a_shortest_route_tells_breadth_first_from_backtracking(tmp_path):
    own = """
        mazes: {open: [{drawing: "S..\\n...\\nE.."}, {drawing: "S.E\\n...\\n..."}]}
        items: {short: {points: 5, checks: {it: {
          kind: search, role: search, mazes: open, cap: 40 per cell, shortest: true, points: 5
        }}}}"""
    options = "--assignment", rubric(tmp_path, own, "path-lab"), "--only", "short"
    assert check(ROOT / "submissions/path-lab/breadth-first", *options)["score"] == 5
    result = check(ROOT / "submissions/path-lab/textbook", *options)
    assert result["score"] < 5
    assert "but this one has 3: (0, 0)" in said(result)


def test_a_syntax_error_costs_the_item_whose_tests_use_that_function(tmp_path):
    tests = {
        f"test_{f}.py": f"from lab import {f}\ndef test_it(): assert {f}(1) == 2" for f in "fg"
    }
    items = {
        f: {"points": 4, "checks": {"it": {"kind": "pytest", "file": f"test_{f}.py", "points": 4}}}
        for f in "fg"
    }
    text = json.dumps(
        {"id": "own", "points": 8, "modules": "lab", "slip_costs": "25%", "items": items}
    )
    code = "def f(x):\n    return x + 1\ndef g(x)\n    return x + 1\n"
    other = "def f(x):\n    return 2 * x\ndef g(x):\n    return 2 * x\n"
    write(tmp_path, tests | {"own.yaml": text, "work/lab.py": code, "work/lab_final.py": other})
    write(tmp_path / "class", {"a": files_of(tmp_path / "work")})
    result = grade(tmp_path / "class", tmp_path / "out", "--assignment", tmp_path / "own.yaml")["a"]
    assert [item["score"] for item in result["items"]] == [4, 3]
    assert "lab.py was graded, not lab_final.py." in result["notes"]
