"""What was made with an earlier release still works. The files in `data` are never to be edited."""

import re
import shutil
import sys

import pytest
from laws.test_derived import KILLED
from support import (
    ROOT,
    SAMPLES,
    Reviewer,
    files_of,
    grade,
    refusal,
    rubric,
    run,
    scores,
    shell,
    stored,
    write,
)
from test_plugins import plugin


@pytest.fixture
def first(tmp_path):
    return shutil.copytree(ROOT / "tests/data/format-1", tmp_path / "old")


def test_results_of_the_first_release_open(first):
    assert '"right-hand",13,80,"override"' in run("export", first, "--format", "csv").stdout
    assert "right hand on the wall" in run("export", first, "--student", "right-hand").stdout
    assert "Grading again adds it" in refusal("similar", first)
    with Reviewer(first, "Ann") as ann:
        assert "Grading again adds it" in ann.do("right-hand", "comment", text="Noted.")
    assert "Ann: Noted." in (first / "feedback/right-hand.txt").read_text("utf-8")


def test_its_rubric_and_overrides_serve_for_grading_again(first, tmp_path):
    folder = write(tmp_path / "class", {"right-hand": files_of(SAMPLES / "right-hand")})
    result = grade(folder, first, "--assignment", first / "rubric.yaml", seed=None)["right-hand"]
    assert (result["score"], result["flags"]) == (80, ["override"])
    assert list((first / "sources").glob(f"{result['hash'][:20]}.json"))


def test_two_of_its_overrides_of_one_score_still_give_the_later(first):
    with (first / "overrides.yaml").open("a") as file:
        file.write("  - {student: right-hand, score: 70, author: Other, reason: On reflection}\n")
    write(first, {"book.csv": "id,mark\nright-hand,\n"})
    run("export", first, "--gradebook", first / "book.csv", "--column", "mark")
    assert (first / "book-filled.csv").read_text().endswith(",70\n")
    assert "An example" not in (first / "feedback/right-hand.txt").read_text("utf-8")


def test_its_plugin_works(first, tmp_path):
    code, driver = ((first / f"plugin/{name}.txt").read_text() for name in ("__init__", "driver"))
    folder = write(tmp_path / "class", {"a": files_of(SAMPLES / "textbook")})
    options = "--assignment", first / "plugin/documented.yaml", "--format", "leaderboard"
    env = plugin(tmp_path, code, driver=driver)
    assert run("grade", folder, *options, cwd=tmp_path, env=env).stdout == "1. a: 105\n"


def test_a_folder_of_the_second_release_opens_whole(tmp_path):
    out = shutil.copytree(ROOT / "tests/data/format-1-marks", tmp_path / "out")
    before = stored(out)
    assert "Why this way round?" not in str(before)  # so the marks must be read to find it
    run("export", out, "--gradebook", out / "book.csv", "--column", "mark")
    assert (out / "book-filled.csv").read_text() == "id,mark\n7,21\n8,10\n"
    result = stored(out)["right-hand"]
    assert scores(result) == {"wall_follower": 13, "style": 8}
    assert [(c["line"], c["text"]) for c in result["comments"]] == [(12, "Why this way round?")]
    assert "No two submissions" in run("similar", out).stdout
    text = run("check", SAMPLES / "textbook", "--assignment", out / "rubric.yaml").stdout
    assert "style is marked by hand" in text


@pytest.fixture(params=["0.1", "0.2"])
def release(request, tmp_path):
    """A class with a gate, a late penalty, unreadable work and overrides; in 0.2, marks too."""
    frozen = ROOT / f"tests/data/class-{request.param}"
    return frozen, shutil.copytree(frozen, tmp_path / "out")


def assert_as_it_was(frozen, out):
    assert (out / "class.csv").read_text() == (frozen / "class.csv").read_text()
    for id, was in stored(frozen).items():
        now = stored(out)[id]
        assert [scores(now, key) for key in ("score", "before_gate")] == [
            scores(was, key) for key in ("score", "before_gate")
        ]
        assert "days_late" not in now  # since the deadline was not stored
        then, today = ((f / f"feedback/{id}.txt").read_text("utf-8") for f in (frozen, out))
        # Those releases claimed one cause where they had only seen one way of failing, and
        # offered a repair for a gate that it had not been tried on.
        today = today.replace("Fails in the same way as", "Same cause as")
        at_the_gate = r"(?s)(also found \(tremaux.example3.*?a count\)).*?Replay it"
        then, today = (re.sub(at_the_gate, r"\1", text) for text in (then, today))
        if frozen.name.endswith("0.1"):  # which had other headings, and people's decisions last
            reworded = "Fix this first|Then|What the checks found|They also found"
            reworded += r"|From your marker:|The \w+ earned"
            then, today = (sorted(re.sub(reworded, "", text).split()) for text in (then, today))
        assert today == then


def test_a_class_has_the_same_totals_and_feedback_after_the_upgrade(release):
    frozen, out = release
    run("export", out)
    assert_as_it_was(frozen, out)
    for name in ("feedback", ".store"):
        shutil.rmtree(out / name)
    (out / "results.json").unlink()
    run("export", out)
    assert_as_it_was(frozen, out)


@pytest.mark.slow
def test_an_upgrade_that_is_killed_at_any_point_loses_nothing(release):
    frozen, out = release
    for files in range(0, 100, 3):
        shutil.rmtree(out)
        shutil.copytree(frozen, out)
        if not shell([sys.executable, "-c", KILLED, files, "export", out], status=None).returncode:
            break
        run("export", out)
        assert_as_it_was(frozen, out)
        assert not list(out.rglob("*.draft"))
    assert 10 < files < 99


@pytest.mark.slow
def test_a_late_batch_keeps_the_upgraded_scores_unless_the_points_have_changed(release, tmp_path):
    frozen, out = release
    late = write(tmp_path / "late", {"new": files_of(SAMPLES / "textbook")})
    results = grade(late, out, "--assignment", out / "rubric.yaml", seed=None)
    assert {id: results[id]["score"] for id in stored(frozen)} == {
        id: result["score"] for id, result in stored(frozen).items()
    }
    assert not results["right-hand"]["withheld"]
    drawn = (out / "feedback/right-hand.txt").read_text("utf-8").partition("\n")[2]
    other = rubric(tmp_path, "items: {wall_follower: null}")
    assert "other points" in grade(late, out, "--assignment", other)["right-hand"]["withheld"]
    maze = re.search(r"(?s)In fork.*?Hint", drawn)[0]
    assert maze in (out / "feedback/right-hand.txt").read_text("utf-8")


def test_the_facts_of_the_third_release_give_its_scores_and_feedback(tmp_path):
    frozen = ROOT / "tests/data/class-0.3"
    out = shutil.copytree(frozen, tmp_path / "out", ignore=shutil.ignore_patterns("class.csv"))
    run("export", out)
    assert (out / "class.csv").read_text() == (frozen / "class.csv").read_text()
    feedback = (out / "feedback/right-hand.txt").read_text("utf-8")
    assert "Split this method." in feedback and "Why this way round?" in feedback
    assert "right hand on the wall" in feedback
