"""Extra credit, and hidden cases that are shown once no more work is taken."""

import json

import pytest
from support import check, course, grade, refusal, run, scores, write

TESTS = "from a import *\n" + "".join(
    f"def test_{name}(): assert [{name}(n) for n in (1, 2, 3)] == {wanted}\n"
    for name, wanted in {"double": [2, 4, 6], "square": [1, 4, 9], "cube": [1, 8, 27]}.items()
)
RIGHT = "def double(n): return n + n\ndef square(n): return n * n\ndef cube(n): return n ** 3\n"
BONUS = """id: bonus
points: 10
starter: starter
solution: solution
slip_costs: 25%
items:
  main:
    points: 10
    defaults: {kind: pytest, file: test_it.py}
    checks:
      double: {select: test_double, points: 10}
      square: {select: test_square, points: 2, bonus: true}
  more:
    points: 3
    bonus: true
    checks:
      cube: {kind: pytest, file: test_it.py, select: test_cube, points: 3}
"""
STUBS = "".join(
    f"def {name}(n): raise NotImplementedError\n" for name in ("double", "square", "cube")
)


@pytest.mark.slow
def test_a_bonus_is_outside_the_maximum_and_nobody_must_earn_it(tmp_path):
    write(
        tmp_path,
        {"a.yaml": BONUS, "test_it.py": TESTS, "solution/a.py": RIGHT, "starter/a.py": STUBS},
    )
    assignment = "--assignment", tmp_path / "a.yaml"
    plain = STUBS + "def double(n): return n + n\n"
    works = {"all": RIGHT, "plain": plain, "slip": RIGHT.replace("n + n", "n - n")}
    works["plain-slip"] = "def double(n): return n - n\n" + STUBS.partition("\n")[2]
    folder = write(tmp_path / "class", {name: {"a.py": code} for name, code in works.items()})
    results = grade(folder, tmp_path / "out", *assignment)
    assert [(results[name]["score"], results[name]["max_score"]) for name in works] == [
        (15, 10), (10, 10), (12.5, 10), (7.5, 10),
    ]  # fmt: skip
    done = run("check", folder / "plain", *assignment, "--junit", tmp_path / "a.xml")
    assert "For extra credit (main.square)" in done.stdout and "Fix this" not in done.stdout
    assert (tmp_path / "a.xml").read_text().count("<skipped") == 2
    env = dict.fromkeys(("CLASSROOM", "ASSIGNMENT", "SUBMISSION_TAG", "COMMIT_URL"), "x")
    sent = run("export", tmp_path / "out", "--student", "all", "--format", "classroom50", env=env)
    assert json.loads(sent.stdout)["score"] == 10
    write(tmp_path, {"quick.yaml": "extends: a.yaml\nrepair: false"})
    assert "solution scores 15" in run("verify", "--assignment", tmp_path / "quick.yaml").stdout

    write(tmp_path, {"b.yaml": "extends: quick.yaml\nitems: {main: {points: 20}}"})
    result = check(folder / "all", "--assignment", tmp_path / "b.yaml")
    assert (scores(result), result["max_score"]) == ({"main": 22, "more": 3}, 20)
    write(tmp_path, {"a.yaml": BONUS.replace("points: 10\nst", "points: 13\nst")})
    assert "items that are no bonus add up to 10" in refusal("check", folder / "all", *assignment)


SECRET = """import pytest
from a import double
def test_large(): assert double(43210) == 86420
def test_passes(): assert double(2) == 2 * 2 != 555
"""
LATE = "late: {deadline: 2020-01-01 23:59, timezone: UTC, per_day: 0%%, extensions: {%s}}\n"


def graded_with(tmp_path, top):
    checks = "a: {kind: pytest, file: test_it.py, hidden: true, points: 9}\n      "
    checks += "b: {kind: pytest, file: test_never.py, hidden: true, visibility: hidden, points: 1}"
    files = {
        "test_it.py": SECRET,
        "test_never.py": SECRET.replace("43210", "7171"),
        "solution/a.py": RIGHT,
    }
    files["test_never.py"] = files["test_never.py"].replace("86420", "14342")
    folder = write(tmp_path / "class", {"one/a.py": "def double(n): return n * n"})
    grade(folder, tmp_path / "out", *course(tmp_path, checks, files, top))
    return feedback(tmp_path)


def feedback(tmp_path):
    return [path.read_text() for path in sorted((tmp_path / "out/feedback").iterdir())]


@pytest.mark.slow
def test_failed_hidden_cases_are_shown_only_after_the_date_and_every_extension(tmp_path):
    usual = graded_with(tmp_path, LATE % "")
    assert "43210" not in str(usual)
    assert graded_with(tmp_path, LATE % "" + "reveal_hidden: 2999-01-01") == usual
    assert (
        graded_with(tmp_path, LATE % "two: 2999-01-01 09:00" + "reveal_hidden: 2020-02-01") == usual
    )

    one = run("export", tmp_path / "out", "--student", "one", "--reveal-hidden").stdout
    assert "86420" in one and feedback(tmp_path) == usual
    run("export", tmp_path / "out", "--reveal-hidden")
    switched = feedback(tmp_path)
    run("export", tmp_path / "out", "--format", "csv")
    assert feedback(tmp_path) == usual

    assert graded_with(tmp_path, LATE % "" + "reveal_hidden: 2020-02-01") == switched
    for text in switched:
        assert "86420" in text and "test_passes" not in text and "14342" not in text
    with pytest.raises(AssertionError, match="reveal_hidden: this is before the deadline"):
        graded_with(tmp_path, LATE % "" + "reveal_hidden: 2019-12-31")


def test_a_hidden_maze_is_revealed_with_its_drawing_but_not_the_seed(tmp_path):
    referee = """from grader.api import Failure
def judge(maze, student):
    if student.call() < len(maze.rooms): raise Failure("Too few.")
"""
    top = "roles: {it: {function: work}}\nreveal_hidden: 2020-01-01\n"
    top += "mazes: {set: [{dig: N exit}, {name: corner, dig: N E exit, hidden: true}]}"
    checks = "it: {kind: referee, file: referee.py, role: it, mazes: set, points: 10}"
    assignment = course(tmp_path, checks, {"referee.py": referee}, top)
    folder = write(tmp_path / "class", {"a/a.py": "def work(): return 2"})
    grade(folder, tmp_path / "out", *assignment, seed="not-for-students")
    page, text = feedback(tmp_path)
    assert "work.it, corner: Too few." in text and "+---+---+" in text and "Show me corner" in page
    assert "not-for-students" not in page + text
