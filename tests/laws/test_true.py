"""Each thing said to a student was observed: an edit was run, a value is from that call, and
"same cause" means that one edit mends both.
"""

import random
import re

import pytest
from mutants import mutants
from support import (
    FULL,
    ROOT,
    SAMPLES,
    course,
    edited,
    files_of,
    find,
    grade,
    in_visit,
    said,
    scores,
    seeds,
    write,
)

SOLVER = "improved_solver.py"


def repaired(files, repair):
    for change in (repair, *filter(None, [repair.get("also")])):
        lines, at = files[change["file"]].split("\n"), change["line"] - 1
        end = at + change["before"].count("\n") + 1
        assert "\n".join(lines[at:end]) == change["before"]
        files = files | {change["file"]: "\n".join([*lines[:at], change["after"], *lines[end:]])}
    return files


def graded(folder, works, *options, seed="test"):
    options = options or ("--assignment", "maze-pset")
    return grade(write(folder / "class", works), folder / "out", *options, seed=seed)


def feedback(folder, name):
    return (folder / f"out/feedback/{name}.txt").read_text("utf-8")


@pytest.mark.parametrize("seed", seeds(3))
def test_what_is_said_of_a_mutant_was_seen(tmp_path, seed):
    works = dict(random.Random(seed).sample(list(mutants("maze-pset")), 8))
    mended, claims, places = {}, {}, 0
    for name, result in graded(tmp_path, works).items():
        for item in result["items"]:
            if item["repair"]:
                mended[name] = repaired(works[name], item["repair"])
                claims[name] = [
                    f"{item['id']}.{c['id']}" for c in item["checks"] if c.get("mended")
                ]
            for check in item["checks"]:
                room = check.get("focus", {}).get("values", {}).get("room", "")
                if room and (spot := re.search(r"At step \d+, in (\(.*?\))", check["message"])):
                    assert room == f"Room{spot[1]}"  # the referee's word against the child's
                    places += 1
    assert len(mended) >= 4 and places
    for name, result in graded(tmp_path / "again", mended, seed="another").items():
        assert {find(result, check)["verdict"] for check in claims[name]} == {"passed"}


@pytest.fixture(scope="module")
def mazes(tmp_path_factory):
    textbook = files_of(SAMPLES / "textbook")
    works = {
        "two-marks": textbook | {SOLVER: textbook[SOLVER].replace("== 1", "== 2")},
        "no-return": edited(SOLVER, "        return choice\n", ""),
        "way-back": edited(SOLVER, "choice.inverse()", "choice"),
        "right-hand": files_of(SAMPLES / "right-hand"),
        "empty": {},
        "only-a-report": {"report.pdf": b"%PDF-1.4"},
        "another-assignment": files_of(ROOT / "reference/path-lab/solution"),
    }
    for name in ("has_walls(Direction.NORTH)", "hasWall(Direction.NORTH)", "get_x()"):
        works[name.partition("(")[0]] = in_visit(f"room.{name}")
    folder = tmp_path_factory.mktemp("true")
    return folder, graded(folder, works)


def test_the_first_wrong_move_is_where_the_rule_broke(mazes):
    checks = mazes[1]["two-marks"]["items"][3]["checks"]
    assert all("wrong" in run for c in checks for run in c["runs"] if "failure" in run)
    assert find(mazes[1]["two-marks"], "tremaux.example3")["runs"][0]["wrong"] == 6


@pytest.mark.parametrize(
    ("name", "nearest"), [("has_walls", "has_wall"), ("hasWall", "has_wall"), ("get_x", "x")]
)
def test_a_method_that_a_room_lacks_is_not_taken_for_a_mark(mazes, name, nearest):
    assert f"The nearest is '{nearest}'" in said(mazes[1][name])
    assert "marks" not in said(mazes[1][name])
    assert "marks stored" not in (mazes[0] / "out/class.html").read_text("utf-8")


@pytest.mark.parametrize("name", ["no-return", "way-back"])
def test_one_mistake_is_one_card(mazes, name):
    text = feedback(mazes[0], name)
    assert (text.count("Fix this first ("), text.count("Then (")) == (1, 0)


def test_the_first_suspect_is_the_line_that_made_the_wrong_value(mazes):
    result = mazes[1]["right-hand"]
    at = result["items"][2]["suspects"][0]
    assert "right()" in files_of(SAMPLES / "right-hand")[at["file"]].split("\n")[at["line"] - 1]


def test_work_that_is_not_there_is_no_mistake_in_an_item(mazes):
    assert "missing work" not in (mazes[0] / "out/class.html").read_text("utf-8")
    assert scores(mazes[1]["another-assignment"]) == dict.fromkeys(FULL, 0)


def test_the_same_cause_is_claimed_only_where_one_edit_mends_both(tmp_path):
    right = "def area(a, b):\n    return a * b\ndef double(a):\n    return area(a, 2)\n"
    files = {
        "solution/work.py": right,
        "starter/work.py": "",
        "test_a.py": "from work import *\ndef test_area(): assert area(3, 4) == 12\n",
        "test_b.py": "from work import *\ndef test_double(): assert double(5) == 10\n",
    }
    checks = "a: {kind: pytest, file: test_a.py, points: 5}\n      "
    checks += "b: {kind: pytest, file: test_b.py, points: 5, hidden: true}"
    one = right.replace("a * b", "a + b")
    works = {"one": {"work.py": one}, "two": {"work.py": one.replace("area(a, 2)", "str(a)[9:]")}}
    graded(tmp_path, works, *course(tmp_path / "course", checks, files, repair=True))
    assert "Same cause" in feedback(tmp_path, "one")
    assert "Same cause" not in feedback(tmp_path, "two")
