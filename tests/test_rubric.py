"""Mistakes in assignment and maze files, and assignments of one's own."""

import codecs
import json
from itertools import combinations

import pytest
from support import ROOT, SAMPLES, check, find, refusal, rubric, run, write

from grader.api import COMPASS
from grader.model.files import digest
from grader.rubric.load import load_assignment
from grader.running.plan import make_plan

BUILT_IN = (ROOT / "configs/maze-pset.yaml").read_text("utf-8")
BOMB = "a: &a [x, x, x, x, x, x, x, x, x]\n" + "".join(
    f"{b}: &{b} [{', '.join([f'*{a}'] * 9)}]\n" for a, b in zip("abcdefgh", "bcdefghi", strict=True)
)


def maze(*lines, key="drawing"):
    return f"mazes:\n  mine:\n    {key}: |\n" + "".join(f"      {line}\n" for line in lines)


@pytest.mark.parametrize(
    ("text", "where", "phrase"),
    [
        ("limits:\n  cpu_secnds: 1", "3: limits.cpu_secnds", "Did you mean 'cpu_seconds'?"),
        ("limits: {memory_mb: lots}", "2: limits.memory_mb", "expected a number"),
        ("title: a\ntitle: b", "3: title", "duplicate key, also on line 2"),
        ("points: 99", "2: points", "the items add up to 100"),
        ("items: {dig: {points: 9, checks: {walls: {points: 1}}}}", "2: items.dig.points", "to 21"),
        ("items: {tremux: {points: 9}}", "2: items.tremux", "Did you mean 'tremaux'?"),
        ("items: {dig: {checks: {walls: {points: 0.001}}}}", "2: items.dig.checks", "two decimals"),
        ("items: {dig: {checks: {walls: {kind: digg}}}}", "2: items.dig.checks", "mean 'dig'?"),
        ("items: {dig: {checks: {wals: null}}}", "2: items.dig.checks.wals", "mean 'walls'?"),
        ("items: {tremaux: {checks: {halls: {mazes: hals}}}}", "2: items.tremaux", "mean 'halls'?"),
        ("items: {tremaux: {checks: {example3: {gate: 50}}}}", "2: items.tremaux", "0% to 100%"),
        ("items: {wall_follower: {checks: {loops: {mazes: example2}}}}", "2: items", "can miss"),
        ("mazes: {halls: [{generate: hall, size: 3x3, hidden: true}]}", "", "no public case"),
        ("mazes: {mine: {generate: trea, size: 3x3}}", "2: mazes.mine.generate", "mean 'tree'?"),
        ("mazes: {mine: {generate: tree, size: 900x900}}", "2: mazes.mine.size", "20,000 rooms"),
        ("mazes: {mine: {generate: tree, size: 3x3, exit: island}}", "2: mazes.mine", "no maze"),
        ("mazes: {mine: nowhere.txt}", "2: mazes.mine", "there is no file"),
        (maze("N N", "nort exit", key="dig"), "6: mazes.mine.dig", "Did you mean 'north'?"),
        (maze("N*999999999", key="dig"), "5: mazes.mine.dig", "Use fewer"),
        (maze("N*400 E*400 exit", key="dig"), "5: mazes.mine.dig", "past the limit"),
        (maze("+---+---+", "| S  | E|", "+---+---+"), "6: mazes.mine.drawing: column 5", "askew"),
        (maze("+---+---+", "| S   E |", "+-- +---+"), "7: mazes.mine.drawing: column 2", "askew"),
        (maze("+---+---+", "| S   E  ", "+---+---+"), "6: mazes.mine.drawing", "has a gap"),
        (maze("#S.#E#"), "5: mazes.mine.drawing", "`solvable: false`"),
        (maze("#E..X#"), "5: mazes.mine.drawing: column 5", "legend"),
        (maze("#E+.S#"), "5: mazes.mine.drawing: column 3", "what '+' means"),
        ("mazes: {mine: {drawing: '%P.G%', legend: {start: P}}}", "2:", "what 'G' means"),
        (maze(*["S" + "." * 600] * 601), "5: mazes.mine.drawing", "past the limit"),
        ("title: [a\nb: c", "3:", "not valid YAML"),
        ("limits:\n\tcpu_seconds: 1", "3:", "not tabs"),
        ("items:\n  dig:\n  # points: 5", "3: items.dig", "or `null` to remove it"),
        ("items: {dig: {points:10}}", "2: items.dig", "a space after the colon"),
        (
            "late: {deadline: 5 October 2026 23:59, timezone: UTC, "
            "extensions: {a: 2025/10/08 12:00}}",
            *("2: late.extensions.a", "before the deadline"),
        ),
        ("format: 2", "2: format", "Upgrade"),
        ("late: {deadline: soon, timezone: UTC, per_day: 1%}", "2: late.deadline", "2026-10-05"),
        ("late: {timezone: Europe/Pariss}", "2: late.timezone", "mean 'Europe/Paris'?"),
        ("title: " + "[" * 40 + "]" * 40, "2:", "nested more than 30"),
        ("title: " + "[" * 500_000, "2:", "nest"),
        (BOMB, "", "aliases included"),
        ("#" * 2_000_000, "", "over the limit"),
    ],
    ids=lambda value: value[:25],
)
def test_a_mistake_is_named_before_anything_is_graded(tmp_path, text, where, phrase):
    file = rubric(tmp_path, text)
    message = refusal("grade", SAMPLES, "--assignment", file, "--out", tmp_path / "out")
    assert f"{file}:{where}" in message or not where
    assert phrase in message
    assert not (tmp_path / "out").exists()


def test_a_mistake_in_a_maze_file_names_that_file(tmp_path):
    write(tmp_path, {"m.yaml": "format: 1\ndrawng: x", "m.txt": "title\n+--+--+\n|S | E\n+--+--+"})
    for name, place in (("m.yaml", "m.yaml:2: drawng"), ("m.txt", "m.txt:3: column 7")):
        assert place in refusal("check", "--assignment", rubric(tmp_path, f"mazes: {{x: {name}}}"))


def test_files_that_extend_each_other_and_unknown_names(tmp_path):
    assert "in a circle" in refusal("check", "--assignment", rubric(tmp_path, "", "rubric.yaml"))
    assert "Did you mean 'path-lab'?" in refusal("check", "--assignment", "pathlab")


@pytest.mark.parametrize(
    ("bom", "encoding", "line_end"),
    [
        (codecs.BOM_UTF8, "utf-8", "\r\n"),
        (b"", "utf-16", "\r\n"),
        (b"", "cp1252", "\r\n"),
        (b"", "mac-roman", "\r"),
    ],
)
def test_yaml_as_people_save_it(tmp_path, bom, encoding, line_end):
    text = BUILT_IN.replace("../", f"{ROOT.as_posix()}/")
    text = text.replace("mazes/", f"{ROOT.as_posix()}/configs/mazes/").replace("\n", line_end)
    write(tmp_path, {"a.yaml": bom + text.encode(encoding)})
    assert load_assignment(tmp_path / "a.yaml").dump(True) == load_assignment().dump(True)


def test_one_line_softens_the_gate(tmp_path):
    file = rubric(tmp_path, "items: {tremaux: {checks: {example3: {gate: 20%}}}}")
    assert check(SAMPLES / "ties-left-first", "--assignment", file)["score"] == 94
    file = rubric(tmp_path, "items: {tremaux: {checks: {example3: {gate: 0%}}}}")
    assert "100/100" in run("check", SAMPLES / "ties-left-first", "--assignment", file).stdout


def test_a_check_that_others_need_can_be_removed(tmp_path):
    file = rubric(tmp_path, "items: {tremaux: {checks: {progress: null}}}")
    assert check(SAMPLES / "textbook", "--assignment", file)["score"] == 100


@pytest.mark.slow
def test_points_follow_a_change_and_add_up_exactly(tmp_path):
    file = rubric(
        tmp_path,
        "items: {dig: {points: 10.1}, factory: {checks: {added: {points: 0.2}}}}",
        repair=True,
    )
    result = check(SAMPLES / "dig-opens-one-side", "--assignment", file)
    assert (result["max_score"], result["score"]) == (82.3, 79.07)
    for name in ("text", "markdown", "csv", "html", "gradescope"):
        arguments = "--assignment", file, "--format", name
        assert "79.07" in run("check", SAMPLES / "dig-opens-one-side", *arguments, status=1).stdout


def micromouse(size):
    """Return an open hall with posts `o`, no S, and four goals in the middle."""
    middle = (size // 2 - 1, size // 2)
    lines = ["made for a test", "o" + "---o" * size]
    for row in range(size):
        cells = ("G" if row in middle and column in middle else " " for column in range(size))
        lines += ["| " + "   ".join(cells) + " |", "o" + ("   o", "---o")[row == size - 1] * size]
    lines[-2] = f"|   |{lines[-2][5:]}"
    return "\r\n".join(lines)


@pytest.mark.parametrize(
    ("assignment", "name", "sample"),
    [("maze-pset", "tremaux.halls", "textbook"), ("path-lab", "search.loops", "breadth-first")],
)
def test_text_mazes_of_either_kind_serve_either_assignment(tmp_path, assignment, name, sample):
    files = {
        "mouse.txt": micromouse(32),
        "ragged.txt": "#######\n#A  #\n### # #\n###  B#\n#######",
        "percent.lay": "%%%%%\n%. P%\n%%%%%",
    }
    write(tmp_path, files)
    item, check_id = name.split(".")
    text = f"""
    mazes: {{mine: [mouse.txt, ragged.txt, {{file: percent.lay, legend: {{start: P, exit: .}}}}]}}
    items: {{{item}: {{checks: {{{check_id}: {{mazes: mine}}}}}}}}"""
    work, file = ROOT / "submissions" / assignment / sample, rubric(tmp_path, text, assignment)
    result = check(work, "--assignment", file)
    walks = {run["case"]: run["walk"] for run in find(result, name)["runs"]}
    assert result["score"] == 100
    assert (walks["percent"], walks["ragged"]) == ("WW", "EESSEE")
    assert load_assignment(file).sections["mazes"].find("mouse").data.exit == (15, 15)


def test_generated_mazes_stay_the_same_for_a_seed():
    boards = make_plan(load_assignment(), "pinned").header()["boards"]
    assert digest(json.dumps(boards))[:16] == "2c9285193ad0afc6"
    other = make_plan(load_assignment(), "other").header()["boards"]
    changed = {name for name in boards if boards[name] != other[name]}
    assert changed and all("hidden" in name for name in changed)


def test_hidden_mazes_cover_negative_coordinates_and_every_kind_of_start():
    checks = make_plan(load_assignment(), "s").checks
    cases = next(planned.cases for planned in checks if planned.key == ("tremaux", "trees"))
    mazes = [case.data for case in cases if case.hidden]
    assert {len(maze.rooms[0, 0]) for maze in mazes} == {1, 2, 3, 4}
    assert all(any(spot[axis] < 0 for maze in mazes for spot in maze.rooms) for axis in (0, 1))


def test_the_wall_follower_meets_every_room_from_every_side():
    result = check(SAMPLES / "textbook")
    mazes = load_assignment().sections["mazes"]
    met = set()
    for one in (r for c in result["items"][2]["checks"][:2] for r in c["runs"]):
        rooms, spot = mazes.find(one["case"]).data.rooms, (0, 0)
        for way in one["walk"][:-1]:
            spot = rooms[spot][way]
            met.add((way, "".join(rooms[spot])))
    sides = ("".join(doors) for n in (1, 2, 3, 4) for doors in combinations("NESW", n))
    assert met == {(COMPASS[door].back, doors) for doors in sides for door in doors}
