"""From `new` to a starter and a package, with nothing missing and nothing given away."""

import json
import re
import zipfile

import pytest
from support import ROOT, check, refusal, rubric, run, shell, solution, stored, write, zipped
from test_plugins import ITEM, KIND, plugin

ASSIGNMENT = "--assignment", "stack/assignment.yaml"


@pytest.fixture
def stack(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    run("new", "stack")
    return tmp_path / "stack"


@pytest.mark.slow
def test_verify_lists_the_mutants_that_the_tests_miss(stack):
    assert "stack.py:9: `" not in run("verify", *ASSIGNMENT).stdout
    for name in ("test_public.py", "test_secret.py"):
        text = (stack / name).read_text()
        (stack / name).write_text(re.sub(r"assert (.*pop.*) == .*", r"\1", text))
    assert "stack.py:9: `" in run("verify", *ASSIGNMENT).stdout
    assert "not an empty folder" in refusal("new", "stack")


@pytest.mark.parametrize("base", ["maze-pset", "path-lab"])
@pytest.mark.slow
def test_a_course_that_extends_a_built_in_holds_from_the_wheel(tmp_path, installed, base):
    options = {"cwd": tmp_path, "program": installed / "maze-grader"}
    run("new", "stack", "--extends", base, **options)
    assert "all holds" in run("verify", *ASSIGNMENT, **options).stdout
    run("init", "repo", *ASSIGNMENT, **options)
    assert check(tmp_path / "repo", cwd=tmp_path / "repo")["max_score"] == 107


@pytest.mark.slow
def test_the_starter_runs_its_checks_under_pytest(stack, installed):
    run("init", "repo", *ASSIGNMENT)
    shell([installed / "pytest"], cwd="repo", status=1)
    write("repo", {"stack.py": (stack / "solution/stack.py").read_text()})
    assert "2 passed" in shell([installed / "pytest"], cwd="repo").stdout


def test_only_gradescope_is_given_the_hidden_tests(stack, wheel):
    run("package", "classroom50", *ASSIGNMENT, "--wheel", wheel)
    names = {path.name for path in stack.with_name("autograder").rglob("*.py")}
    assert names == {"autograder.py", "test_public.py"}
    run("package", "gradescope", *ASSIGNMENT, "--wheel", wheel)
    zipfile.ZipFile("autograder.zip").extractall("source")
    rubric = "--assignment", "source/maze-grader.yaml"
    write("class", {"a.py": (stack / "solution/stack.py").read_text()})
    run("grade", "class", *rubric, "--out", "out")
    assert stored("out")["a"]["score"] == 10


@pytest.mark.parametrize("how", ["backup", "given", "zip", "notebook", "commented", "hidden"])
def test_the_solution_is_not_handed_out_wherever_it_lies(stack, wheel, how):
    answer = (stack / "solution/stack.py").read_text()
    leaks = {
        "backup": {"starter/stack.py.bak": answer.replace("\n", "\r\n")},
        "given": {"assignment.yaml": (stack / "assignment.yaml").read_text() + "given: .\n"},
        "zip": {"starter/old.zip": zipped({"a/b.py": answer})},
        "notebook": {"starter/a.ipynb": json.dumps({"source": answer.splitlines(True)})},
        "commented": {"starter/notes.txt": re.sub("(?m)^", "# ", answer)},
        "hidden": {"starter/more.py": (stack / "test_secret.py").read_text()},
    }
    write(stack, leaks[how])
    assert "students could read it" in refusal("init", "repo", *ASSIGNMENT)
    assert not stack.with_name("repo").exists()
    assert "all holds" not in run("verify", *ASSIGNMENT, status=None).stdout
    if how == "given":
        assert "could read" in refusal("package", "gradescope", *ASSIGNMENT, "--wheel", wheel)


def test_a_plugin_is_handed_out_or_asked_for(tmp_path, wheel):
    env = plugin(tmp_path, KIND, driver="def look(program, name): pass")
    options = "--assignment", rubric(tmp_path, ITEM), "--wheel", wheel
    for start in (("init", tmp_path / "repo"), ("package", "gradescope")):
        assert "the plugin own" in refusal(*start, *options, env=env, cwd=tmp_path)
    own = write(tmp_path, {"own-1-py3-none-any.whl": zipped({})}) / "own-1-py3-none-any.whl"
    run("init", tmp_path / "repo", *options, "--plugin", own, env=env)
    assert (tmp_path / "repo/.maze-grader" / own.name).exists()
    for name in ("README.md", ".gitlab-ci.yml", ".github/workflows/check.yml"):
        assert own.name in (tmp_path / "repo" / name).read_text()


@pytest.mark.slow
def test_no_class_in_the_wheel_earns_points_as_a_path(tmp_path):
    driver = (ROOT / "grader/tasks/path_lab/driver.py").read_text()
    work = solution("path-lab") | {"path.py": f"{driver}\nclass Path(_Path):\n    pass\n"}
    result = check(write(tmp_path, work), "--assignment", "path-lab", "--only", "path")
    assert result["score"] == 0


@pytest.mark.parametrize(
    ("change", "words", "gone"),
    [
        ("{gate: 100%}", "earns nothing", "loses 20%"),
        ("{gate: 20%, steps: 300}", "loses 20% of its points", "250"),
        ("null", "Trémaux", "earns nothing"),
    ],
)
def test_the_handout_agrees_with_the_rubric(tmp_path, change, words, gone):
    own = rubric(tmp_path, f"items: {{tremaux: {{checks: {{example3: {change}}}}}}}")
    run("init", tmp_path / "repo", "--assignment", own)
    handout = " ".join((tmp_path / "repo/HANDOUT.md").read_text("utf-8").split())
    assert words in handout
    assert gone not in handout
    assert "{{" not in handout
