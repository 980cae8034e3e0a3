"""The real Windows Python, under Wine. `.ci/wine` sets it up."""

import zipfile

import pytest
from support import (
    NO_REPAIR,
    ROOT,
    SAMPLES,
    files_of,
    in_visit,
    lacking,
    only_linux,
    shell,
    solution,
    stored,
    write,
)

pytestmark = [only_linux, pytest.mark.slow]
HOME = ROOT / ".tools/wine"


@pytest.fixture(scope="module")
def windows(wheel, tmp_path_factory):
    if not (HOME / "ready").exists():
        lacking("Wine")
    site = tmp_path_factory.mktemp("site")
    zipfile.ZipFile(wheel).extractall(site)
    env = {"WINEPREFIX": str(HOME / "prefix"), "WINEDEBUG": "-all", "PYTHONIOENCODING": ""}
    env |= {
        "WINEDLLOVERRIDES": "winedbg.exe=d",
        "PYTHONPATH": f"Z:{site}",
        "PYTHONDONTWRITEBYTECODE": "",
    }

    def python(*words, **options):
        return shell(["wine", HOME / "python/python.exe", *words], env=env, **options)

    return python


def test_a_student_checks_their_work(windows, tmp_path):
    rubric = {"maze-grader.yaml": NO_REPAIR.read_text()}  # the second check has a search
    write(tmp_path / "my work", files_of(SAMPLES / "right-hand") | rubric)
    words = "-m", "grader", "check", "my work", "--format", "markdown"
    output = windows(*words, cwd=tmp_path, status=1).stdout  # which is read as UTF-8
    assert "83/100" in output and "Trémaux" in output
    assert 'play wall_follower.rule "my work" --maze' in output
    write(tmp_path / "files", in_visit("import os; os.listdir()"))
    words = "-m", "grader", "check", "files", "--only", "wall_follower.rule"
    assert "cannot use files" in windows(*words, cwd=tmp_path, status=1).stdout


def test_an_instructor_grades_and_overrides_with_the_table_open(windows, tmp_path):
    students = {"a": solution()} | {f"s{n}": {"notes.txt": ""} for n in range(62)}
    write(tmp_path / "class", students)
    # The workers are counted as the pool is made; Wine would take minutes to start them all.
    pool = "from grader.running.pool import local_pool\nwith local_pool(100) as (_, n): print(n)"
    assert windows("-c", pool).stdout.strip() == "61"
    words = "-m", "grader", "grade", "class", "--out", "out", "--jobs", 2, "--allow-unconfined"
    windows(*words, cwd=tmp_path)
    assert stored(tmp_path / "out")["a"]["score"] == 100
    held_open = """
import subprocess, sys
with open("out/class.csv"):
    sys.exit(subprocess.call([sys.executable, "-m", "grader", *sys.argv[1:]]))"""
    why = "--student", "a", "--score", 12.5, "--author", "TA", "--reason", "Agreed"
    said = windows("-c", held_open, "override", "out", *why, cwd=tmp_path, status=2).stderr
    assert "The score is set" in said and "Excel" in said
    windows("-m", "grader", "export", "out", cwd=tmp_path)
    assert "12.5" in (tmp_path / "out/class.csv").read_text()
