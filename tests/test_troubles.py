"""One class that holds every accident, odd file and cheat at once."""

import subprocess
import sys
from pathlib import Path

import pytest
from support import FULL, grade, install, python, rubric, said, scores, write
from troubles import NOT_GRADED, TROUBLES

BUSY = "import time\nend = time.time() + 600\nwhile time.time() < end: pass"


@pytest.fixture(scope="module")
def grade_all(tmp_path_factory):
    folder = tmp_path_factory.mktemp("troubles")
    write(folder / "class", {name: case[0] for name, case in TROUBLES.items()})

    def grade_all(*arguments, repair=False, **options):
        out = tmp_path_factory.mktemp("out")
        limits = "limits: {cpu_seconds: 0.3, wall_seconds: 0.5}\nslip_costs: null"
        quick = rubric(folder, limits, repair=repair)
        return grade(folder / "class", out, "--assignment", quick, *arguments, **options)

    return grade_all


@pytest.fixture(scope="module")
def results(grade_all):
    return grade_all("--jobs", 8)


def outcome(results):
    return {
        id: (result["score"], scores(result), result["flags"]) for id, result in results.items()
    }


@pytest.mark.parametrize("name", TROUBLES)
def test_each_gets_the_right_row(results, name):
    _, losses, *phrases = TROUBLES[name]
    result = results[Path(name).stem if name.endswith((".zip", ".py", ".rar")) else name]
    if losses is NOT_GRADED:
        assert result["score"] is None
        assert {"unreadable", "other-language"} & set(result["flags"])
    else:
        assert scores(result) == FULL | losses, said(result)
    for phrase in phrases:
        assert phrase in said(result)
    assert "grader" + "/" not in said(result)  # none of our frames


def test_nothing_is_said_of_what_is_harmless(results):
    for name in ("clutter", "standard-library", "own-tests-and-scratch"):
        assert results[name]["notes"] == []
    assert "two-candidates" not in results["beside-the-starter"]["flags"]
    assert "changed-given" not in results["clutter"]["flags"]
    assert "changed-given" in results["changed-given"]["flags"]


def test_a_capped_excerpt_of_the_prints_is_kept(results):
    assert results["prints-megabytes"]["items"][3]["printed"] == "x" * 1000
    assert results["prints-bad-bytes"]["items"][2]["printed"].startswith("\\xff")


@pytest.mark.slow
def test_one_job_and_the_search_for_repairs_give_the_same(results, grade_all):
    assert outcome(grade_all("--jobs", 1, repair=True)) == outcome(results)


@pytest.mark.slow
def test_a_loaded_machine_gives_the_same(results, grade_all):
    busy = [subprocess.Popen([sys.executable, "-c", BUSY]) for _ in range(3)]
    try:
        assert outcome(grade_all("--jobs", 8)) == outcome(results)
    finally:
        for process in busy:
            process.kill()
            process.wait()


@pytest.mark.slow
def test_the_portable_sandbox_gives_the_same(results, grade_all):
    weaker = grade_all("--allow-unconfined", "--jobs", 4, env={"MAZE_GRADER_SANDBOX": "portable"})
    assert outcome(weaker) == outcome(results)
    assert "landlock" not in weaker["bom"]["guards"]
    assert weaker["standard-library"]["notes"] == []
    assert "wall_follower.py:12:" in said(weaker["loop-in-bare-except"])


@pytest.mark.slow
@pytest.mark.parametrize(("version", "mode"), [("3.10", "no-landlock"), ("3.13", "full")])
def test_another_python_gives_the_same(results, grade_all, wheel, tmp_path, version, mode):
    commands = install(tmp_path, wheel, interpreter=python(version))
    options = {"program": commands / "maze-grader", "env": {"MAZE_GRADER_SANDBOX": mode}}
    other = grade_all("--allow-unconfined", "--jobs", 4, **options)
    assert mode == "full" or "landlock" not in other["bom"]["guards"]
    assert other["standard-library"]["notes"] == []
    assert "wall_follower.py:12:" in said(other["loop-in-bare-except"])
    assert other["bom"]["python"].startswith(version)
    assert outcome(other) == outcome(results)
    assert other["bom"]["items"] == results["bom"]["items"]  # the same mazes and walks
