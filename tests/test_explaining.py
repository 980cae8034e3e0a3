"""Credit in proportion, the smallest repair and the line."""

import json

import pytest
from support import (
    FULL,
    NO_REPAIR,
    SAMPLES,
    after_classes,
    check,
    course,
    edited,
    files_of,
    find,
    grade,
    in_visit,
    rubric,
    run,
    said,
    scores,
    write,
)

MAZE, FOLLOWER, SOLVER = "enchanted_maze.py", "wall_follower.py", "improved_solver.py"
# Each is (the file, its right text, the slip, the item, the line that the repair starts on).
SLIPS = {
    "sign": (MAZE, "x + direction.dx", "x - direction.dx", "dig", 15),
    "comparison": (MAZE, "is None", "is not None", "dig", 17),
    "misspelt-variable": (MAZE, "return neighbour", "return neighbor", "dig", 22),
    "misspelt-method": (MAZE, "self.get_room", "self.getRoom", "dig", 16),
    "misspelt-definition": (FOLLOWER, "def __init__", "def _init_", "wall_follower", 7),
    "missing-call": (MAZE, "direction.inverse()", "direction.inverse", "dig", 21),
    "missing-return": (FOLLOWER, "return direction", "direction", "wall_follower", 16),
    "missing-import": (MAZE, "EnchantedRoom, ", "", "factory", 3),
    "missing-statement": (MAZE, "        room.remove_wall(direction)\n", "", "dig", 21),
    "swapped-arguments": (MAZE, "EnchantedRoom(x, y)", "EnchantedRoom(y, x)", "factory", 9),
    "if-for-while": (FOLLOWER, "while room", "if room", "wall_follower", 13),
    "comparison-for-assignment": (FOLLOWER, "heading = direction", "heading == direction", "wall_follower", 15),
    "line-inside-the-loop": (FOLLOWER, "        self.heading = d", "            self.heading = d", "wall_follower", 15),
    "constant": (SOLVER, "marks[choice] + 1", "marks[choice] + 2", "tremaux", 26),
    "colon": (FOLLOWER, "(direction):", "(direction)", "wall_follower", 13),
    "bracket": (FOLLOWER, "heading.left()", "heading.left(", "wall_follower", 12),
    "indent": (FOLLOWER, "        return direction", "       return direction", "wall_follower", 16),
    "assignment-in-a-test": (SOLVER, "back] == 1", "back] = 1", "tremaux", 23),
}  # fmt: skip


@pytest.fixture(scope="module")
def out(tmp_path_factory):
    folder = tmp_path_factory.mktemp("slips")
    write(folder / "class", {name: edited(*slip[:3]) for name, slip in SLIPS.items()})
    return folder / "out", grade(folder / "class", folder / "out", "--assignment", "maze-pset")


@pytest.mark.parametrize("name", SLIPS)
def test_a_slip_costs_at_most_a_quarter_of_one_item(out, name):
    file, _, _, id, line = SLIPS[name]
    result = out[1][name]
    item = next(item for item in result["items"] if item["id"] == id)
    assert 0.75 * FULL[id] <= item["before_gate"] < FULL[id]
    assert scores(result) | {id: FULL[id]} == FULL
    assert item["suspects"][0] == {"file": file, "line": item["repair"]["line"]}
    assert abs(item["repair"]["line"] - line) <= 1
    assert len(item["suspects"]) <= 3


def test_a_repair_really_mends_the_work(out, tmp_path):
    mended = {}
    for name, result in out[1].items():
        files = edited(*SLIPS[name][:3])
        (repair,) = (item["repair"] for item in result["items"] if item["repair"])
        lines, at = files[repair["file"]].split("\n"), repair["line"] - 1
        end = at + repair["before"].count("\n") + 1
        assert "\n".join(lines[at:end]) == repair["before"]
        mended[name] = files | {
            repair["file"]: "\n".join([*lines[:at], repair["after"], *lines[end:]])
        }
    results = grade(write(tmp_path / "class", mended), tmp_path / "out", seed="another")
    assert all(scores(result, "before_gate") == FULL for result in results.values())


def test_a_slip_that_the_gate_catches_needs_a_look(out):
    result = out[1]["assignment-in-a-test"]
    assert (scores(result)["tremaux"], result["flags"]) == (0, ["one-edit-from-right"])
    assert "marks[self.back] == 1" in (out[0] / "class.html").read_text()


@pytest.mark.slow
def test_check_shows_the_line_and_its_values_and_only_final_feedback_the_edit(out, tmp_path):
    work, edit = write(tmp_path / "work", edited(*SLIPS["sign"][:3])), "room.x + direction.dx,"
    text = run("check", work, status=1).stdout
    assert ">  15 |         x, y = room.x - direction.dx" in text
    assert "direction = EAST" in text
    for name in ("text", "json", "html", "junit", "markdown"):
        assert edit not in run("check", work, "--format", name, status=1).stdout
    assert edit in (out[0] / "feedback/sign.txt").read_text("utf-8")
    assert check(work)["score"] < out[1]["sign"]["score"]
    assert "That earns nothing here" in " ".join(
        run("check", work, "--format", "full", status=1).stdout.split()
    )

    file = rubric(tmp_path, "reveal: {check: edit, final: nothing}", repair=True)
    assert edit in run("check", work, "--assignment", file, status=1).stdout
    write(tmp_path / "class", {"a": files_of(work)})
    assert grade(tmp_path / "class", tmp_path / "out", "--assignment", file)["a"]["items"][1][
        "repair"
    ]
    assert "direction.dx" not in (tmp_path / "out/feedback/a.txt").read_text("utf-8")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("loop", "n"),
    [("while n >= 0:\n    n = table[7]", "7"), ("for n in table:\n    1 / (9000 - n)", "8999")],
    ids=["endless", "crashing"],
)
def test_values_are_those_before_a_long_loops_last_pass(tmp_path, loop, n):
    # Describing this table at every pass would use up the call's time on any machine.
    code = f"n, table = 0, dict(enumerate(range(50_000)))\n{loop}"
    focus = find(check(write(tmp_path, in_visit(code))), "wall_follower.rule")["focus"]
    assert (focus["values_at"]["line"], focus["values"]["n"]) == (13, n)


def test_a_slip_earns_nothing_unless_the_assignment_says_so(tmp_path):
    file = rubric(tmp_path, "slip_costs: null", repair=True)
    result = check(SAMPLES / "bracket-missing-in-dig", "--assignment", file)
    assert scores(result) == FULL | {"factory": 0, "dig": 0}
    result = check(SAMPLES / "two-table-entries-swapped", "--assignment", file)
    assert 15 <= scores(result)["wall_follower"] < 30  # the share of situations alone


def test_two_mistakes_that_no_edits_mend_are_each_shown_once(tmp_path):
    files = in_visit("assert abs(room.x) + abs(room.y) < 25", SOLVER)
    files[SOLVER] = files[SOLVER].replace("back] == 1", "back] == 2")
    options = "--format", "full", "--assignment", NO_REPAIR
    text = run("check", write(tmp_path, files), *options, status=1).stdout
    assert text.count("Fix this first (") + text.count("Then (") == 2
    assert "small edit" not in text and "Same cause" not in text


def test_a_stub_is_never_repaired(tmp_path):
    files = edited("path.py", "return self.cells[-1]", "return None", "path-lab")
    item = check(write(tmp_path, files), "--assignment", "path-lab")["items"][1]
    assert (item["slip"], item["score"]) == (False, 21)


@pytest.mark.slow
def test_slow_top_level_code_is_kept_if_it_is_needed_whatever_the_clock_says(tmp_path):
    table = (
        "TURN = {}\nfor n in range(400_000):\n    TURN[Direction(n % 4)] = Direction(n % 4).left()"
    )
    self_test = "for n in range(900_000):\n    assert WallFollower().heading"
    files = after_classes(f"{table.replace('400_000', '60_000')}\n{self_test}")
    files[FOLLOWER] = files[FOLLOWER].replace("self.heading.left()", "TURN[self.heading]")
    slow_machine = rubric(tmp_path, "limits: {cpu_seconds: 0.1}")
    for arguments in ([], ["--assignment", slow_machine]):
        assert (
            check(write(tmp_path / "work", files), "--only", "wall_follower.example2", *arguments)[
                "score"
            ]
            == 5
        )


def test_a_failure_on_a_hidden_maze_is_shown_on_a_public_one_of_its_family(tmp_path):
    file = rubric(
        tmp_path,
        """
        mazes: {wide: [{dig: N exit}, {generate: tree, size: 40x2, hidden: true}]}
        items: {wall_follower: {checks: {trees: {mazes: wide}}}}
        """,
    )
    write(tmp_path / "class", {"a": in_visit("assert abs(room.x) < 19")})
    result = grade(tmp_path / "class", tmp_path / "out", "--assignment", file)["a"]
    hidden, extra = find(result, "wall_follower.trees")["runs"][-2:]
    assert hidden["hidden"] and extra["extra"] and extra["walk"] != hidden["walk"]
    assert "so does this one of the same kind. wall_follower.py:12:" in said(result)
    shown = json.loads(run("export", tmp_path / "out", "--student", "a", "--format", "json").stdout)
    assert hidden["walk"] not in str(shown) and extra["walk"] in str(shown)


def test_a_hint_is_given_only_where_it_fits(tmp_path):
    again = "        if not room.has_wall(direction):\n            return room\n        x, y = room"
    result = check(write(tmp_path, edited(MAZE, "        x, y = room", again)))
    assert {c["hint"] for c in result["items"][1]["checks"] if c["message"]} == {""}
    assert "inverse()" in find(check(SAMPLES / "dig-opens-one-side"), "dig.walls")["hint"]


def test_right_work_is_not_searched(tmp_path):
    """The referee keeps a count of its calls, which a search would add to."""
    log = tmp_path / "calls.txt"
    referee = f"""from grader.api import Failure
def cases(dice, hidden): return [] if hidden else [1, 2]
def judge(case, student):
    with open({str(log)!r}, "a") as calls: calls.write(".")
    if student.call(case) != case + 1: raise Failure("That is not the next number.")
"""
    own = "it: {kind: referee, file: referee.py, role: it, points: 10}"
    top = "roles: {it: {function: after}}"
    assignment = course(tmp_path / "course", own, {"referee.py": referee}, top, repair=True)

    def calls_for(answer):
        log.write_text("")
        check(write(tmp_path / "work", {"a.py": f"def after(n):\n return {answer}"}), *assignment)
        return len(log.read_text())

    assert calls_for("n + 1") == 2 < calls_for("n - 1")


@pytest.mark.slow
def test_returning_another_list_does_not_mend_a_path_with_blind_alleys(tmp_path):
    files = edited("solver.py", "path.last()", "trail.last()", "path-lab")
    text = files["solver.py"].replace("path.remove_last()", "trail.remove_last()")
    text = text.replace("not path.is_empty()", "not trail.is_empty()")
    text = text.replace(
        "    path.add(entrance)", "    trail = Path(); trail.add(entrance); path.add(entrance)"
    )
    files["solver.py"] = text.replace(
        "path.add(neighbor)", "path.add(neighbor); trail.add(neighbor)"
    )
    write(tmp_path / "class", {"a": files})
    item = grade(tmp_path / "class", tmp_path / "out", "--assignment", "path-lab")["a"]["items"][2]
    assert item["score"] < 45 and "return trail" not in str(item["repair"])
