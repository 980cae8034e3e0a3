"""The work runs untouched first. A forgiven copy is run only if it cannot, and costs nothing."""

import pytest
from support import (
    ONE_FILE,
    after_classes,
    course,
    failed_tests,
    grade,
    in_visit,
    rubric,
    run,
    said,
    write,
)

F, G = "def f(n):\n    return n + 1\n", "def g(n):\n    return n * 2\n"
TESTS = """import os, sys
sys.path.insert(0, os.path.join(os.path.dirname(__file__), "..", os.path.basename(os.getcwd())))
from lab import f, g
def test_f(): assert f(1) == 2
def test_g(): assert g(2) == 4
"""
# What is handed in: its score, its score with `forgive: false`, and what the note says
WORK = {
    "right": ({"lab.py": F + G}, 10, 10, None),
    "harmless-top-level": ({"lab.py": f"{F}{G}print(f(1))\nassert g(1) == 2\n"}, 10, 10, None),
    "wrong": ({"lab.py": F + G.replace("*", "-")}, 5, 5, None),
    "misnamed": ({"Lab (1).py": F + G}, 10, 0, "Lab (1).py was graded as lab.py"),
    "beside-a-stub": ({"lab.py": "def f(n): pass", "lab_final.py": F + G}, 10, 0, "lab_final.py"),
    "misnamed-helper": (
        {"lab.py": f"from tools import f\n{G}", "Tools copy.py": F},
        *(10, 0, "Tools copy was imported as tools"),
    ),
    "stray-input": ({"lab.py": f"x = 1; print(f(\n  int(input())))\n{F}{G}"}, 10, 0, "lab.py:1:"),
    "stray-exit": ({"lab.py": f"{F}exit()\n{G}"}, 10, 0, "lab.py:3: `exit()` ends the program"),
    "stray-crash": ({"lab.py": f"import os\nos.abort()\n{F}{G}"}, 10, 0, "lab.py:2: `os.abort()`"),
    "absent-library": (
        {"lab.py": "import nope\n" + F.replace("(n)", "(n: nope.Number)") + G},
        *(10, 0, "No module named 'nope'"),
    ),
    "needed-statement": (
        {"lab.py": f"TWO = 1 / 0\n{F}{G.replace('2', 'TWO')}"},
        *(5, 0, "ZeroDivisionError"),
    ),
    "lacks-one": ({"lab.py": F}, 5, 0, "lab has no g"),
    "near-function": ({"lab.py": F + G.replace("def g", "def G")}, 10, 0, "G was tested as g"),
    "pauses": (
        {"lab.py": "import time\n" + F.replace("return", "time.sleep(9); return") + G},
        *(10, 5, "pauses were skipped"),
    ),
    "pauses-and-is-wrong": (
        {"lab.py": f"import time\ndef f(n):\n    time.sleep(9)\n{G}"},
        *(5, 5, None),
    ),
}


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    folder = tmp_path_factory.mktemp("forgiving")
    write(folder / "class", {name: row[0] for name, row in WORK.items()})
    files, results = {"test_it.py": TESTS, "solution/lab.py": F + G}, {}
    for forgive in ("true", "false"):
        top = f"forgive: {forgive}\nlimits: {{wall_seconds: 0.3}}"
        own = course(folder, ONE_FILE, files, top)
        results[forgive] = grade(folder / "class", folder / forgive, *own)
    return folder, results["true"], results["false"]


@pytest.mark.parametrize("name", WORK)
def test_each_is_forgiven_only_what_stops_it_and_is_told(graded, name):
    _, score, strict_score, note = WORK[name]
    result, strict = graded[1][name], graded[2][name]
    assert (result["score"], strict["score"]) == (score, strict_score), said(result)
    assert ("forgiven" in result["flags"]) == bool(note)
    assert not note or (note in " ".join(result["notes"]) and note in result["reasons"]["forgiven"])
    assert "forgiven" not in strict["flags"]


def test_the_flag_holds_no_score_back(graded):
    folder = write(graded[0], {"book.csv": "Username,Score\nstray-exit,\n"})
    done = run("export", folder / "true", "--gradebook", folder / "book.csv", "--column", "Score")
    assert "stray-exit,10" in (folder / "true/book-filled.csv").read_text()
    assert "needs a look" not in done.stdout + done.stderr


def test_a_script_that_crashes_is_not_forgiven_the_crash(tmp_path):
    tests = """import runpy
def test_survives_a_word(monkeypatch):
    monkeypatch.setattr("builtins.input", lambda: "ten")
    runpy.run_path("lab.py")"""
    own = course(tmp_path, ONE_FILE, {"test_it.py": tests}, "modules: lab")
    folder = write(tmp_path / "class", {"a/lab.py": "print(int(input()))"})
    result = grade(folder, tmp_path / "out", *own)["a"]
    assert (failed_tests(result), result["flags"]) == (["test_survives_a_word"], [])


def test_a_slip_in_top_level_code_is_repaired_past_other_stray_code(tmp_path):
    files = {"test_it.py": TESTS, "solution/lab.py": F + G}
    own = course(tmp_path, ONE_FILE, files, "slip_costs: 25%", repair=True)
    slip = f"ONE = 1\nTWO = ONE + ONEE\n{F}{G.replace('2', 'TWO')}input()\n"
    work = {"typo/lab.py": slip, "colon/lab.py": f"{F}{G.replace(':', '')}input()\n"}
    results = grade(write(tmp_path / "class", work), tmp_path / "out", *own)
    assert [result["score"] for result in results.values()] == [7.5, 7.5]
    assert results["typo"]["items"][0]["repair"]["line"] == 2


def test_a_misnamed_file_must_keep_the_rules(tmp_path):
    checks = (
        f"{ONE_FILE.replace('10', '6')}\n      rule: {{kind: rules, forbid_calls: abs, points: 4}}"
    )
    own = course(tmp_path, checks, {"test_it.py": TESTS, "solution/lab.py": F + G})
    work = {"keeps/LAB.py": F + G, "breaks/LAB.py": F + G.replace("n *", "abs(n) *")}
    results = grade(write(tmp_path / "class", work), tmp_path / "out", *own)
    assert (results["keeps"]["score"], results["breaks"]["score"]) == (10, 6)


@pytest.mark.parametrize("forgive", [True, False])
def test_a_referee_forgives_afterwards_too(tmp_path, forgive):
    work = {
        "game-that-ends": after_classes(
            "from maze import Maze, MazeGame\nm = Maze(); m.make_example1()\n"
            "game = MazeGame(m, WallFollower())\nwhile not game.step(): pass"
        ),
        "short-pause": in_visit("import time; time.sleep(0.001)"),
        "long-pause": in_visit("import time; time.sleep(2)"),
        "stray": after_classes("input()"),
        "helper": in_visit("import helper") | {"helper (1).py": ""},
    }
    own = rubric(
        tmp_path, f"forgive: {forgive}\nitems: {{factory: null, dig: null, tremaux: null}}"
    )
    results = grade(write(tmp_path / "class", work), tmp_path / "out", "--assignment", own)
    for name, result in results.items():
        stopped = name in ("long-pause", "stray", "helper")
        assert (result["score"] == 30) == (forgive or not stopped), name
        assert result["flags"] == (["forgiven"] if forgive and stopped else []), name
