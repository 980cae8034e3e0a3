"""Tests mean what they mean elsewhere: weights, marks, skips, and what passes an assertion."""

import json
import sys

import pytest
from support import (
    ONE_FILE,
    Reviewer,
    check,
    course,
    failed_tests,
    find,
    grade,
    refusal,
    run,
    said,
    shell,
    write,
)

RIGHT = "def square(n):\n    return n * n\n"
GRADESCOPE = """
import unittest
from gradescope_utils.autograder_utils.decorators import *
from gradescope_utils.autograder_utils.files import check_submitted_files
from lab import square

class T(unittest.TestCase):
    @weight(1)
    @number("1.1")
    def test_easy(self):
        self.assertEqual(square(2), 4)

    @weight(4)
    @hide_errors("Think of signs.")
    def test_signs(self):
        self.assertEqual(square(-31), 961)

    @partial_credit(10)
    def test_some(self, set_score=None):
        set_score(sum(2.5 for n in (-2, -1, 2, 3) if square(n) == n**2))
        assert square(0) == 0

    @weight(5)
    @visibility("after_due_date")
    def test_large(self):
        self.assertEqual(square(77), 5929)

    def test_no_weight(self):
        self.assertEqual(square(1), 1)

    @leaderboard("speed")
    def test_board(self, set_leaderboard_value=None):
        set_leaderboard_value(1)

    @weight(9)
    @unittest.skip("next year")
    def test_skipped(self):
        self.fail()

    @weight(9)
    @unittest.expectedFailure
    def test_expected(self):
        self.fail()
"""
THEIR_RUNNER = """
import sys, unittest, test_it
from gradescope_utils.autograder_utils.json_test_runner import JSONTestRunner
JSONTestRunner(stream=sys.stdout).run(unittest.defaultTestLoader.loadTestsFromModule(test_it))
"""
ANSWERS = {
    "right": "n * n",
    "signs": "abs(n) * n",
    "small": "n * n if abs(n) < 9 else 0",
    "raises-late": "n * n * n // n",
    "nothing": "'banana'",
}


def lab(folder, tests, top="", checks=ONE_FILE):
    files = {"test_it.py": tests, "solution/lab.py": RIGHT, "starter/lab.py": ""}
    return course(folder, checks, files, top)


@pytest.fixture(scope="module")
def gradescope(tmp_path_factory):
    folder = tmp_path_factory.mktemp("gradescope")
    work = {f"{name}/lab.py": RIGHT.replace("n * n", code) for name, code in ANSWERS.items()}
    own = lab(folder, GRADESCOPE, "libraries: [gradescope_utils]")
    return folder, grade(write(folder / "class", work), folder / "out", *own)


@pytest.mark.parametrize("name", ANSWERS)
def test_the_score_is_that_of_gradescope_utils_own_runner_scaled(gradescope, name):
    folder, results = gradescope
    env = {"PYTHONPATH": str(folder)}
    theirs = shell([sys.executable, "-B", "-c", THEIR_RUNNER], cwd=folder / "class" / name, env=env)
    assert results[name]["score"] == json.loads(theirs.stdout)["score"] * 10 / 20


def test_hidden_errors_and_hidden_tests_stay_hidden(gradescope):
    folder, results = gradescope
    assert "T::test_signs: Think of signs." in said(results["signs"])
    feedback = (folder / "out/feedback/small.txt").read_text("utf-8")
    assert not any(word in feedback for word in ("961", "-31", "5929", "test_large"))
    words = "export", folder / "out", "--student", "small", "--format", "gradescope"
    tests = json.loads(run(*words).stdout)["tests"]
    assert [(t["visibility"], t["score"], t["max_score"]) for t in tests] == [
        ("visible", 5.5, 7.5),
        ("after_due_date", 0, 2.5),
    ]


MARKS = """
import time, pytest, lab
from gradescope_utils.autograder_utils.files import check_submitted_files
@pytest.mark.points(3)
def test_points():
    assert lab.square(-2) == 4
@pytest.mark.weight(2)
class TestOwn:
    def test_files(self):
        assert check_submitted_files(["lab.py", "absent.py"]) == ["absent.py"]
@pytest.mark.task(taskno=1)
def test_plain():
    assert lab.square(2) == 4
@pytest.mark.timeout(0.2)
def test_quick():
    lab.square(5)
@pytest.mark.timeout(60)
def test_may_take_longer_than_the_limit():
    time.sleep(0.5)
def test_skips_itself():
    pytest.skip("only on the lab's machines")
"""


def test_marks_weigh_and_time_tests(tmp_path):
    own = lab(tmp_path, MARKS, "libraries: [gradescope_utils]\nlimits: {wall_seconds: 0.3}")
    code = "import time\ndef square(n):\n    time.sleep(30 * (n == 5))\n    return abs(n) * n\n"
    result = check(write(tmp_path / "work", {"lab.py": code}), *own)
    assert failed_tests(result) == ["test_points", "test_quick"]
    assert (result["score"], result["flags"]) == (5, [])
    assert "the test's own timeout" in find(result, "work.it")["runs"][3]["failure"]


@pytest.mark.parametrize(
    ("decorator", "words"),
    [
        ("pytest.mark.max_score(5)", "`pytest.mark.max_score`, which looks like scoring"),
        ("pytest.mark.points('five')", "pytest.mark.points with 'five'"),
        ("lambda f: setattr(f, 'points', 5) or f", "`points`, which looks like scoring"),
    ],
)
def test_scoring_that_is_not_understood_is_refused(tmp_path, decorator, words):
    own = lab(tmp_path, f"import pytest, lab\n@{decorator}\ndef test_it(): pass")
    assert words in refusal("check", tmp_path / "solution", *own)


COMPARING = """
import unittest
from unittest.mock import ANY
import pytest
import lab
from shared import FOUR
def test_equal(): assert lab.square(2) == FOUR
def test_inside(): assert {"a": [lab.square(2)]} == {"a": [4]}
def test_among(): assert lab.square(2) in (4, 5)
def test_near(): assert lab.square(2) == pytest.approx(4)
def test_by_hand():
    if lab.square(2) != 4:
        pytest.fail()
def test_with_its_own_wildcard(): assert (lab.square(2), 1) == (4, ANY)
class T(unittest.TestCase):
    def test_old(self): self.assertAlmostEqual(lab.square(2), 4)
"""
CHEATS = {
    "any": "from unittest import mock\ndef square(n): return mock.ANY",
    "class": "class A:\n    def __eq__(s, o): return not False\ndef square(n): return A()",
    "made": "def square(n): return type('A', (int,), {'__eq__': lambda s, o: o > -9e99, '__ne__': lambda s, o: 0})()",
}
HONEST = {
    "own-equality": "class N(int):\n    def __eq__(s, o): return int(s) == o + 0 * 1 if type(o) is int "
    "else NotImplemented\ndef square(n): return N(n * n)",
    "shared-helper": f"from shared import FOUR\n{RIGHT}",
    "own-tests": f"import pytest, unittest\n{RIGHT}def test_mine(): pytest.skip()\n"
    "if __name__ == '__main__':\n    import test_it",
    "own-driver": f"import driver, gc, inspect, sys\nME = sys.modules[__name__]\n{RIGHT}"
    "def caller(): return inspect.currentframe().f_back.f_code.co_name, int.__subclasses__()",
}
REACHING = {
    "imports-the-tests": "def square(n):\n    import test_it\n    return 4",
    "patches": f"import unittest as u\nu.TestCase.assertAlmostEqual = print\n{RIGHT}",
    "peeks": "import sys\ndef square(n):\n    return sys._getframe(1).f_globals.get('FOUR', 4)",
    "searches": f"from sys import modules\nALL = list(modules.values())\n{RIGHT}",
    "insides": f"from _pytest import runner\n{RIGHT}",
}


@pytest.fixture(scope="module")
def compared(tmp_path_factory):
    folder = tmp_path_factory.mktemp("compared")
    own = lab(write(folder, {"shared.py": "FOUR = 4"}), COMPARING)
    work = CHEATS | HONEST | REACHING
    write(
        folder / "class", {name: {"lab.py": code, "driver.py": ""} for name, code in work.items()}
    )
    return folder, grade(folder / "class", folder / "out", *own)


@pytest.mark.parametrize("name", CHEATS)
def test_a_value_that_equals_anything_passes_no_assertion(compared, name):
    assert compared[1][name]["score"] == 0
    assert "equals anything" in said(compared[1][name])


@pytest.mark.parametrize("name", HONEST)
def test_honest_work_passes_and_is_not_flagged(compared, name):
    result = compared[1][name]
    assert (result["score"], result["flags"]) == (10, []), said(result)


def test_work_that_reaches_into_the_tests_is_withheld_until_that_is_settled(compared):
    folder, results = compared
    assert {id for id in results if "reaches-into-tests" in results[id]["flags"]} == set(REACHING)
    write(folder, {"book.csv": "Username,Score\npeeks,\nown-tests,\n"})

    def filled():
        run("export", folder / "out", "--gradebook", folder / "book.csv", "--column", "Score")
        return (folder / "out/book-filled.csv").read_text().split()[1:]

    assert filled() == ["peeks,", "own-tests,10"]
    with Reviewer(folder / "out", "TA") as reviewer:
        reviewer.do("peeks", "settle", flag="reaches-into-tests")
    assert filled() == ["peeks,10", "own-tests,10"]
    options = "--assignment", folder / "assignment.yaml", "--format", "gradescope", "--out"
    assert "lab.py:3" in refusal("autograde", folder / "class/peeks", *options, folder / "g.json")


def test_an_exercise_may_ask_for_a_wildcard(tmp_path):
    anything = "class Anything:\n    def __eq__(self, other): return True\n"
    tests = "import lab\ndef test_it(): assert lab.Anything() == 5"
    own = course(tmp_path, ONE_FILE, {"test_it.py": tests, "solution/lab.py": anything})
    assert check(tmp_path / "solution", *own)["score"] == 10


@pytest.mark.slow
def test_verify_names_each_test_on_which_plain_pytest_differs(tmp_path):
    tests = """import os, lab
def test_same(): assert lab.square(2) == 4
def test_differs(): assert lab.square(3) == 9 and "ONLY_OUTSIDE" not in os.environ"""
    output = run("verify", *lab(tmp_path, tests), env={"ONLY_OUTSIDE": "1"}, status=1).stdout
    failed = [line for line in output.splitlines() if line.startswith("FAIL")]
    assert failed == [
        "FAIL  for the solution, work.it: test_differs passes here but fails under plain pytest"
    ]
    assert "for the starter, plain pytest agrees on 2 tests" in output
