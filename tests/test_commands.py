"""`check`, `play` and `grade`, as their users see them."""

import csv
import json
import re
import shlex
import sys
from xml.etree import ElementTree

import pytest
from support import (
    ROOT,
    SAMPLES,
    files_of,
    grade,
    in_visit,
    only_linux,
    refusal,
    rubric,
    run,
    shell,
    solution,
    under,
    write,
    zipped,
)

NASTY = "\x1b[2J\n::error::x ##[error]y </script><img src=x> | [a](http://b) \x00\u202e"


def test_all_is_well_on_one_screen():
    lines = run("check", cwd=SAMPLES / "textbook").stdout.splitlines()
    assert lines[0] == "Mazes: textbook, 100/100"
    assert len(lines) < 15
    assert "Hidden mazes were left out" in lines[-1]


def test_check_leads_with_a_drawing_and_a_command_that_replays_it():
    output = run("check", "never-turns-back", cwd=SAMPLES, status=1).stdout
    assert output.splitlines()[2] == "Fix this first (tremaux.rule):"
    assert "+^X + v +" in output
    words = shlex.split(re.search("Replay it: maze-grader (.*)", output)[1])
    replay = run(*words, cwd=SAMPLES).stdout
    assert "6  (0, 1) north to (0, 2)" in replay
    assert "The rule says to turn back" in replay


def test_one_cause_gives_one_message():
    output = run("check", SAMPLES / "syntax-error", "--format", "full", status=1).stdout
    assert output.count("SyntaxError") == 2  # the lead, and its row
    assert "Same cause as wall_follower.rule" in output


@pytest.mark.parametrize(
    ("arguments", "status"),
    [
        ([], 1),
        (["--min-score", 83], 0),
        (["--min-score", 83.5], 1),
        (["--only", "dig"], 0),
        (["--only", "wall_follower.rule"], 1),
        (["--only", "wall_follower.independent"], 0),
        (["--only", "digg"], 2),
        (["--format", "jsno"], 2),
        (["--min-score", "nan"], 2),
    ],
)
def test_statuses(arguments, status):
    assert "Traceback" not in run("check", SAMPLES / "right-hand", *arguments, status=status).stderr


def test_a_terminal_that_is_not_utf_8(tmp_path):
    work = write(tmp_path / "学生", in_visit("raise Exception('é☃')"))
    output = run("check", work, env={"PYTHONIOENCODING": "ascii"}, status=1).stdout
    assert "Tremaux's rule" in output
    assert "e\\u2603" in output


@pytest.mark.slow
def test_wrong_paths(tmp_path):
    write(tmp_path, {"bad.zip": b"PK", "empty": {}})
    assert "no such file" in refusal("check", tmp_path / "nowhere")
    assert "Download it again" in refusal("grade", tmp_path / "bad.zip")
    assert "nothing in it" in refusal("grade", tmp_path / "empty")
    assert "one student's work" in refusal("grade", SAMPLES / "textbook")
    project = write(tmp_path / "project", {"src": solution(), "tests/test_a.py": ""})
    assert "one student's work" in refusal("grade", project)
    assert "damaged" in run("check", tmp_path / "bad.zip", status=2).stdout
    assert "`grade` wrote" in refusal("export", tmp_path)


def test_a_class_in_a_zip_and_names_that_clash(tmp_path):
    one_file = "\n".join(solution().values())
    files = under("ada/", solution()) | {
        "ada.zip": zipped({}),
        "bo.py": one_file,
        "cy.py": one_file,
    }
    write(tmp_path, {"class.zip": zipped(under("class/", files))})
    results = grade(tmp_path / "class.zip", tmp_path / "out")
    assert {id: (r["score"], r["flags"]) for id, r in results.items()} == {
        "ada": (100, ["same-name"]),
        "ada (2)": (0, ["empty", "same-name"]),
        "bo": (100, ["identical"]),
        "cy": (100, ["identical"]),
    }
    assert len(list((tmp_path / "out/feedback").iterdir())) == 8
    assert "identical" not in (tmp_path / "out/feedback/bo.html").read_text()


@pytest.mark.slow
def test_every_class_format_shows_the_same_scores(tmp_path):
    homes = "reference/path-lab/solution", "submissions/path-lab/exit-left-out"
    write(tmp_path / "submissions/path-lab", {h.split("/")[-1]: files_of(ROOT / h) for h in homes})

    def printed(name):
        arguments = "--assignment", rubric(tmp_path, "", "path-lab"), "--format", name
        return run("grade", "submissions", *arguments, cwd=tmp_path).stdout

    totals = {r["id"]: str(r["score"]) for r in json.loads(printed("json"))["submissions"]}
    assert len(set(totals.values())) == 2
    assert {r["student"]: r["total"] for r in csv.DictReader(printed("csv").splitlines())} == totals
    for name in ("text", "markdown"):
        rows = [line.replace("|", " ").split() for line in printed(name).splitlines()[2:]]
        assert {row[0]: row[4] for row in rows} == totals
    assert (tmp_path / "grades/path-lab/class.csv").read_text() == printed("csv")
    again = run("export", "--assignment", "path-lab", "--format", "csv", cwd=tmp_path)
    assert again.stdout == printed("csv")


def test_a_students_text_stays_text_everywhere(tmp_path):
    files = in_visit(f"print({NASTY!r}); raise Exception({NASTY!r})")
    write(tmp_path, {"class.zip": zipped(under("=1+1/", files) | under("::a\x1b|<b>/", files))})
    out = tmp_path / "out"
    texts = [run("grade", tmp_path / "class.zip", "--out", out).stdout]
    work = write(tmp_path / "work", files)
    formats = {
        name: run("check", work, "--format", name, status=1).stdout
        for name in ("text", "full", "markdown", "csv", "json", "html", "junit")
    }
    for text in [*texts, *formats.values(), run("play", "wall_follower", work).stdout]:
        assert not re.search(r"[\x00\x1b\u202e]|##\[|^\s*::", text, re.MULTILINE)
    assert "<img" not in formats["html"]
    assert "<b>" not in (out / "class.html").read_text()
    table = [line for line in formats["markdown"].splitlines() if line.startswith("|")]
    assert {len(re.findall(r"(?<!\\)\|", line)) for line in table} == {5}
    assert "<img src=x>" in ElementTree.fromstring(formats["junit"]).find(".//error").text
    assert '\n"\'=1+1",' in (out / "class.csv").read_text()


def test_github_gets_annotations_and_a_summary_but_no_command_of_the_students(tmp_path):
    write(tmp_path / "a,b", in_visit(f"print({NASTY!r}); raise Exception({NASTY!r})"))
    env = {"GITHUB_STEP_SUMMARY": str(tmp_path / "summary")}
    output = run("check", "a,b", "--github", cwd=tmp_path, env=env, status=1).stdout
    error, notice = (line for line in output.splitlines() if line.lstrip().startswith("::"))
    assert error.startswith(
        "::error file=a%2Cb/wall_follower.py,line=12,title=wall_follower.rule::"
    )
    assert notice == "::notice title=Score::70/100"
    assert "##[" not in output
    assert "70/100" in (tmp_path / "summary").read_text("utf-8")


def test_junit_has_a_case_for_each_check_and_true_counts():
    output = run("check", SAMPLES / "random-walk", "--format", "junit", status=1).stdout
    root = ElementTree.fromstring(output)
    assert len({case.get("name") for case in root.iter("testcase")}) == 28
    assert root[3].attrib == {
        "name": "tremaux",
        "tests": "12",
        "failures": str(len(root[3].findall("*/failure"))),
        "errors": "0",
        "skipped": "8",
    }


def test_play_puts_prints_beside_their_steps_in_a_maze_of_ones_own(tmp_path):
    write(tmp_path, in_visit("print('in', room)") | {"mine.txt": "S.\n#E"})
    lines = run("play", "WallFollower", "--maze", "mine.txt", cwd=tmp_path).stdout.splitlines()
    assert re.fullmatch(r" +2  \(1, 0\) south to \(1, -1\) +\| in Room\(1, 0\)", lines[1])
    assert lines[-1].endswith("It reached the exit in 2 steps.")
    assert "Did you mean 'fork'?" in refusal("play", "tremaux", "--maze", "frok", cwd=tmp_path)


def test_play_goes_step_by_step():
    arguments = "tremaux", SAMPLES / "textbook", "--maze", "lasso", "--step"
    output = run("play", *arguments, input="\n6\nb\nq\n").stdout
    assert re.findall(r"step (\d+) of 10", output) == ["0", "1", "6", "5"]
    assert "<>" in output  # a passage with two marks


@only_linux
def test_play_is_animated_on_a_terminal():
    words = [sys.executable, "-m", "grader", "play", "wall_follower", str(SAMPLES / "textbook")]
    words += ["--maze", "example1", "--delay", "0"]
    output = shell([sys.executable, "-c", f"import pty; pty.spawn({words})"]).stdout
    assert output.count("\x1b[2J") == 7


def test_play_draws_the_maze_that_dig_really_made():
    output = run("play", "dig.example1", SAMPLES / "dig-opens-one-side").stdout
    assert "0 | S ? ~ ? E |" in output


@pytest.mark.parametrize(
    ("sample", "what", "typed", "seen"),
    [
        ("maze-pset/never-turns-back", "tremaux", "p room, len(self.marks)", "(Room(0, 1), 5)"),
        ("maze-pset/dig-flips-y", "dig", "p direction", "NORTH"),
        ("path-lab/exit-left-out", "search", "p maze.height", "(Pdb) 4"),
    ],
)
@pytest.mark.slow
def test_the_debugger_opens_in_the_students_code(tmp_path, sample, what, typed, seen):
    run("init", tmp_path, "--assignment", sample.partition("/")[0])
    write(tmp_path, {p.name: p.read_bytes() for p in (ROOT / "submissions" / sample).glob("*.py")})
    run("play", what, "--debug", "debug.py", cwd=tmp_path)
    assert seen in shell([sys.executable, "debug.py"], cwd=tmp_path, input=f"{typed}\nc\n").stdout
    assert shell([sys.executable, "debug.py"], cwd=tmp_path, input="q\n").stderr == ""
    run("play", what, "--debug", "debug.py", cwd=tmp_path)
    assert "exists already" in refusal("play", what, "--debug", "README.md", cwd=tmp_path)


def test_the_output_folder_is_never_taken_for_a_student(tmp_path):
    write(tmp_path, {"a": solution(), "b": solution()})
    run("grade", ".", cwd=tmp_path)
    assert "2 submissions" in run("grade", ".", cwd=tmp_path).stderr
    assert "among the work" in refusal("grade", ".", "--out", ".", cwd=tmp_path)
