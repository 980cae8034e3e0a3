"""The wheel, from outside the checkout: the student's loop, the platforms and a plugin."""

import json
import os
import re
import shutil
import sys
import zipfile
from pathlib import Path

import pytest
import yaml
from support import (
    ROOT,
    SAMPLES,
    files_of,
    grade,
    install,
    only_linux,
    python,
    refusal,
    rubric,
    run,
    shell,
    solution,
    tool,
    write,
)

from grader import api

SECRET_MAZE = "N N N E E S S S W W W W N N N N exit"


def test_the_wheel_holds_no_solution_or_sample(wheel):
    names = zipfile.ZipFile(wheel).namelist()
    assert "grader/data/reference/path-lab/starter/HANDOUT.md" in names
    assert not [name for name in names if re.search("data/.*solution|submissions", name)]


@pytest.mark.slow
def test_grade_check_and_verify_from_the_wheel(installed, tmp_path):
    options = {"program": installed / "maze-grader", "cwd": tmp_path}
    folder = write(tmp_path / "class", {"a": solution(), "b": files_of(SAMPLES / "right-hand")})
    assert [r["score"] for r in grade(folder, tmp_path / "out", **options).values()] == [100, 83]
    assert "100/100" in run("check", "class/a", **options).stdout
    assert "repository" in refusal("verify", **options)
    assert "pip install" in refusal("grade", folder, "--cluster", "tcp://127.0.0.1:1", **options)
    options["cwd"] = ROOT
    own = rubric(tmp_path, "items: {dig: {points: 10}}")
    assert "solution scores 85" in run("verify", "--assignment", own, **options).stdout


@pytest.mark.slow
def test_installing_from_a_git_url(tmp_path):
    copy = tmp_path / "repository"
    for name in ("grader", "configs", "reference"):
        shutil.copytree(ROOT / name, copy / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md"):
        shutil.copy(ROOT / name, copy)
    git = ["git", "-C", copy, "-c", "user.name=Test", "-c", "user.email=test@example.edu"]
    for words in (["init"], ["add", "."], ["commit", "-m", "Copy"]):
        shell(git + words)
    grader = install(tmp_path / "venv", f"git+{copy.as_uri()}") / "maze-grader"
    shutil.rmtree(copy / "configs")
    assert "100/100" in run("check", SAMPLES / "textbook", program=grader, cwd=tmp_path).stdout


@pytest.mark.parametrize(
    ("assignment", "checks", "demo"), [("maze-pset", 28, "demo.py"), ("path-lab", 17, "solver.py")]
)
@pytest.mark.slow
def test_a_student_goes_from_nothing_to_green(installed, tmp_path, assignment, checks, demo):
    grader = {"program": installed / "maze-grader", "cwd": tmp_path}
    run("init", ".", "--assignment", assignment, **grader)
    assert list(tmp_path.glob(".maze-grader/*.whl"))
    first = run("check", status=1, **grader).stdout.splitlines()
    assert first[0].endswith(" 0/100")
    assert first[3].endswith("is not written yet.")
    assert f"{checks} failed" in shell([installed / "pytest"], cwd=tmp_path, status=1).stdout
    write(tmp_path, solution(assignment))
    assert "left as they are" in run("init", ".", "--assignment", assignment, **grader).stdout
    assert "Note:" not in run("check", **grader).stdout
    assert f"{checks} passed" in shell([installed / "pytest"], cwd=tmp_path).stdout
    assert "(0, 1)" in shell([installed / "python", demo], cwd=tmp_path).stdout


@pytest.mark.slow
def test_pytest_shows_our_message_and_takes_its_usual_flags(installed, tmp_path):
    run("init", tmp_path)
    write(tmp_path, files_of(SAMPLES / "right-hand"))
    output = shell(
        [installed / "pytest", "-x", "-k", "wall_follower"], cwd=tmp_path, status=1
    ).stdout
    assert "You keep your right hand on the wall" in output
    assert "1 failed, 23 deselected" in output
    one = shell([installed / "pytest", "maze-grader.yaml::dig.walls"], cwd=tmp_path)
    assert "1 passed" in one.stdout


@pytest.mark.slow
def test_the_pytest_plugin_is_inert_elsewhere(installed, tmp_path):
    test = """import sys
def test_it():
    assert [m for m in sys.modules if m.startswith("grader.")] == ["grader.pytest_plugin"]"""
    assert (
        "1 passed" in shell([installed / "pytest"], cwd=write(tmp_path, {"test_a.py": test})).stdout
    )


def test_a_starter_holds_nothing_secret(tmp_path):
    write(tmp_path, {"secret.yaml": f"dig: {SECRET_MAZE}"})
    file = rubric(
        tmp_path,
        """
        mazes: {halls: [{dig: N exit}, {file: secret.yaml, hidden: true}]}
        late: {deadline: 2026-10-05 23:59, timezone: UTC, per_day: 1%,
               extensions: {unwell: 2026-11-05 23:59}}
        items: {dig: {points: 5}}
        """,
    )
    run("init", tmp_path / "starter", "--assignment", file)
    everything = "".join(
        p.read_text("utf-8") for p in (tmp_path / "starter").rglob("*") if p.is_file()
    )
    for secret in (SECRET_MAZE, "secret", "unwell", "hidden: ", "been_here", str(ROOT)):
        assert secret not in everything
    assert "0/80" in run("check", cwd=tmp_path / "starter", status=1).stdout
    file.write_text(file.read_text() + "starter: .\n")
    assert "holds a hidden maze" in refusal("init", tmp_path / "leaky", "--assignment", file)
    assert "not a maze-grader wheel" in refusal("init", tmp_path / "x", "--wheel", file)


@only_linux
@pytest.mark.slow
def test_the_generated_ci_steps_are_valid_and_go_green(wheel, tmp_path):
    work = tmp_path / "work"
    run("init", work, "--wheel", wheel)
    run("init", tmp_path / "by-url", "--wheel", f"https://example.edu/course/{wheel.name}")
    workflows = [*tmp_path.glob("*/.github/workflows/*"), *ROOT.glob(".github/workflows/*")]
    assert len(workflows) == 3
    shell([tool("actionlint"), *workflows])
    commands = install(tmp_path / "venv", "pip")
    env = {
        "PATH": f"{commands}{os.pathsep}{os.defpath}",
        "GITHUB_STEP_SUMMARY": str(tmp_path / "s"),
    }
    steps = yaml.safe_load((work / ".github/workflows/check.yml").read_text())["jobs"]["check"][
        "steps"
    ]
    github = "\n".join(step["run"] for step in steps if "run" in step)
    gitlab = "\n".join(yaml.safe_load((work / ".gitlab-ci.yml").read_text())["check"]["script"])
    assert "::error file=" in shell(["bash", "-ec", github], cwd=work, env=env, status=1).stdout
    write(work, solution())
    for script in (github, gitlab):
        assert "100/100" in shell(["bash", "-ec", script], cwd=work, env=env).stdout
    assert (work / "junit.xml").exists()


@only_linux
@pytest.mark.slow
def test_the_gradescope_zip_with_pinned_libraries_on_python_3_10(wheel, tmp_path):
    own = "--assignment", rubric(tmp_path, "libraries: [numpy]")  # whose newest needs 3.11
    run("package", "gradescope", *own, "--wheel", wheel, "--seed", "SEEDSEED", cwd=tmp_path)
    root = write(
        tmp_path / "autograder",
        {"submission": files_of(SAMPLES / "ties-left-first"), "results": {}},
    )
    with zipfile.ZipFile(tmp_path / "autograder.zip") as archive:
        assert archive.getinfo("run_autograder").external_attr >> 16 & 0o111
        archive.extractall(root / "source")
    Path(shutil.copy(root / "source/run_autograder", root)).chmod(0o755)
    absent = write(tmp_path / "absent", {f"python3.{sys.version_info.minor}": "exit 127"})
    next(absent.iterdir()).chmod(0o755)
    path = os.pathsep.join(map(str, [absent, Path(python("3.10")).parent, os.defpath]))
    env = {"AUTOGRADER": str(root), "PATH": path, "UV_OFFLINE": "1"}
    env["UV_PYTHON_PREFERENCE"] = "only-managed"  # so that it finds none, and downloads none
    assert "earlier ones are taken" in shell(["bash", root / "source/setup.sh"], env=env).stderr
    assert (root / "venv/lib/python3.10").is_dir()
    shell([root / "run_autograder"], env=env, cwd=root)
    text = (root / "results/results.json").read_text()
    results = json.loads(text)
    assert (results["score"], results["output_format"], len(results["tests"])) == (70, "text", 28)
    assert "a gate cut that to 0" in results["output"]
    assert "SEEDSEED" not in text and "left out" not in text
    weak = env | {"MAZE_GRADER_SANDBOX": "portable"}
    assert "--allow-unconfined" in shell([root / "run_autograder"], env=weak, status=2).stderr


@only_linux
@pytest.mark.slow
def test_the_classroom_50_entry_script(wheel, tmp_path):
    run("package", "classroom50", "--wheel", wheel, cwd=tmp_path)
    assert "hidden: " not in (tmp_path / "autograder/maze-grader.yaml").read_text("utf-8")
    work = write(tmp_path / "work", files_of(SAMPLES / "right-hand") | {"venv.py": "exit(9)"})
    env = {"CLASSROOM": "c", "ASSIGNMENT": "a", "SUBMISSION_TAG": "submit/1", "OWNER": "o"}
    env["COMMIT_URL"] = "https://example.edu/commit"
    shell([sys.executable, tmp_path / "autograder/autograder.py"], cwd=work, env=env)
    result = json.loads((work / "result.json").read_text())
    assert set(result) == {
        *("schema", "classroom", "assignment", "submission", "commit", "release", "review"),
        *("owner", "assignment_type", "datetime", "score", "max-score", "tests"),
    }
    assert (result["score"], result["max-score"], result["review"]) == (83, 100, env["COMMIT_URL"])
    assert result["tests"][2] == {
        "test-name": "wall_follower",
        "passed": False,
        "score": 13,
        "max-score": 30,
    }
    assert "right hand" in (work / "release-body.md").read_text("utf-8")


@pytest.mark.slow
def test_the_example_plugin(wheel, tmp_path):
    example = ROOT / "examples/maze-grader-extras"
    options = {
        "program": install(tmp_path / "venv", wheel, example) / "maze-grader",
        "cwd": tmp_path,
    }
    write(tmp_path / "class", {"a": files_of(SAMPLES / "marks-at-junctions"), "b": solution()})
    arguments = "--assignment", example / "documented.yaml"
    output = run("grade", "class", *arguments, "--format", "leaderboard", **options).stdout
    assert output == "1. b: 105\n2. a: 100\n"
    assert "has 0 words" in run("check", "class/a", *arguments, status=1, **options).stdout


def test_every_public_name_and_hook_is_documented():
    page = (ROOT / "docs/plugins.md").read_text("utf-8")
    hooks = [name for name in vars(sys.modules["grader.model.hooks"]) if name.startswith("maze_")]
    assert [name for name in [*api.__all__, *hooks] if f"`{name}" not in page] == []
