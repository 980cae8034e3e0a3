"""Plugins from outside the package, installed as a folder on the path."""

import textwrap

import pytest
from support import check, course, edited, find, grade, rubric, run, said, solution, stored, write

KIND = """
from pathlib import Path
from grader.api import CheckKind, hookimpl

class Probing(CheckKind):
    driver = Path(__file__).with_name("driver.py")

    def judge(self, case, student, trace):
        student.start(self.role)
        student.ask("look", "visit")

@hookimpl
def maze_grader_check_kinds():
    return {"probing": Probing}
"""
ITEM = "items: {own: {points: 5, checks: {it: {kind: probing, role: tremaux, points: 5}}}}"


def plugin(folder, code, **files):
    """Return the environment in which this code is an installed plugin."""
    files = {f"own/{name}.py": textwrap.dedent(text) for name, text in files.items()}
    files["own/__init__.py"] = textwrap.dedent(code)
    files["own-1.dist-info/METADATA"] = "Metadata-Version: 2.1\nName: own\nVersion: 1\n"
    files["own-1.dist-info/entry_points.txt"] = "[maze_grader]\nown = own\n"
    return {"PYTHONPATH": str(write(folder / "site", files))}


def grade_with_driver(tmp_path, body, status, files=None):
    driver = f"import math\nTABLE = {{}}\ndef look(program, name):\n    {body}"
    env = plugin(tmp_path, KIND, driver=driver)
    folder = write(tmp_path / "class", {"a": files or solution()})
    arguments = "--assignment", rubric(tmp_path, ITEM), "--out", tmp_path / "out"
    return run("grade", folder, *arguments, env=env, status=status)


@pytest.mark.parametrize(
    "body",
    [
        "return progam.target()",
        "return program.targett()",
        "return str(program.target().vsit)",
        "program.target(); return math.sqr(2)",
        "solver = program.target()\n    return TABLE[name]",
        "return 1 / 0",
        "raise RuntimeError('unfinished')",
        "return {1}",
        "pass\ndef look(program): pass",
        "pass\ndel look",
    ],
)
def test_a_mistake_in_a_driver_is_the_graders(tmp_path, body):
    assert "a check's driver failed" in grade_with_driver(tmp_path, body, 3).stderr
    result = stored(tmp_path / "out")["a"]
    assert (result["score"], result["flags"]) == (None, ["grader-fault"])


def test_a_driver_that_does_not_load_is_the_graders(tmp_path):
    assert "driver does not load" in grade_with_driver(tmp_path, "return (", 3).stderr


@pytest.mark.parametrize(
    ("body", "error"),
    [
        ("return getattr(program.target, 'reset').__doc__", "AttributeError"),
        ("return program.target(1)", "TypeError"),
        ("marks = program.target().marks\n    return marks[name]", "KeyError"),
        ("back = program.target().back\n    if not back:\n        raise ValueError('no')", "Value"),
        ("return program.target()", "not JSON"),
    ],
)
def test_what_a_driver_finds_wrong_with_the_work_is_the_students(tmp_path, body, error):
    grade_with_driver(tmp_path, body, 0)
    result = stored(tmp_path / "out")["a"]
    assert result["score"] == 100
    assert error in said(result)


def test_advice_follows_the_exception_and_not_the_source(tmp_path):
    lab = "--assignment", "path-lab"
    old = "            path.remove_last()\n"
    typo = edited(
        "solver.py",
        old,
        "            path.remove_last(); 1 if path.cells else no  # no IndexError\n",
        "path-lab",
    )
    text = said(check(write(tmp_path, typo), *lab))
    assert "NameError" in text
    assert "stop when the path is empty" not in text


LANGUAGE = """
import sys
from pathlib import Path
from grader.api import *

class Letters(Language):
    title, suffix = "Letters", ".walk"

    @classmethod
    def version(cls):
        return "1"

    @classmethod
    def discover(cls, submission, assignment):
        place = Place(next(iter(submission.files)), "walk", 1)
        return Discovery(submission.files, places=dict.fromkeys(assignment.roles, place))

    def policy(self):
        child = Path(__file__).with_name("child.py")
        command = sys._base_executable, "-I", "-S", str(child)
        return Policy(100, command, readable=(sys.base_prefix, str(child)))

class Spelling(CheckKind):
    other_drivers = {"letters": Path(__file__)}

    def judge(self, case, student, trace):
        student.start(self.role)
        if student.ask("first", expect=str) != "N":
            raise Failure("It must start with N.")

@hookimpl
def maze_grader_languages():
    return {"letters": Letters}

@hookimpl
def maze_grader_check_kinds():
    return {"spelling": Spelling}
"""
CHILD = """
import json, sys
for operation, *arguments in map(json.loads, sys.stdin):
    if operation == ".receive":
        ((file, text),) = arguments[0].items()
    fault = {"fault": "exception", "type": "Blank", "text": "", "frames": [[file, 1, ""]]}
    blank = operation == "first" and text[0] == " "
    print(json.dumps(fault | {"fatal": False} if blank else [text[0]]), flush=True)
"""


def test_a_hook_adds_a_language(tmp_path):
    env = plugin(tmp_path, LANGUAGE, child=CHILD)
    own = """
        language: letters
        given: null
        items: {factory: null, dig: null, tremaux: null, wall_follower: null,
                own: {points: 5, checks: {it: {kind: spelling, role: dig, points: 5}}}}"""
    folder = write(tmp_path / "class", {"a.walk": "NE", "b.walk": "S", "c.walk": " N"})
    results = grade(folder, tmp_path / "out", "--assignment", rubric(tmp_path, own), env=env)
    assert [result["score"] for result in results.values()] == [5, 0, 0]
    assert "c.walk:1: `N` raised Blank." in said(results["c"])


OTHER_HOOKS = """
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from grader.api import *

class Motto:
    def __init__(self, node): self.text = node.text()
    def dump(self, hidden): return self.text

@hookimpl
def maze_grader_sections():
    return {"motto": Motto}

@hookimpl
def maze_grader_generators():
    return {"line": lambda width, height, dice: [((x, 0), (x + 1, 0)) for x in range(width - 1)]}

@hookimpl
def maze_grader_entries(download, assignment):
    return [Entry(f.name[::-1], [("", f)], flags=["reversed"]) for f in download.children()]

@hookimpl
def maze_grader_discover(submission, assignment):
    place = Place("wall_follower.py", "Odd", 1)
    return Discovery(submission.files, places={"wall_follower": place})

@hookimpl
@contextmanager
def maze_grader_executor(cluster, jobs):
    Path(__file__).with_name("executor-used").touch()
    with ThreadPoolExecutor(1) as pool:
        yield pool, 1

@hookimpl
def maze_grader_reports():
    return {"ids": Report(".txt", lambda results: [results.of("cba")["id"] + "!"])}

@hookimpl
def maze_grader_gradebooks():
    book = Gradebook(lambda h, rows: "kennung" in h, lambda h: [2], lambda h, rows, c: "60", "id")
    return {"own": book}
"""


def test_each_other_hook_as_the_first_release_had_it(tmp_path):
    env, out = plugin(tmp_path, OTHER_HOOKS), tmp_path / "out"
    own = """
        motto: Keep left.
        mazes: {lines: {generate: line, size: 7x1}}
        items: {factory: null, dig: null, tremaux: null,
                wall_follower: {checks: {rule: {mazes: lines}}}}"""
    files = edited("wall_follower.py", "class WallFollower", "class Odd")
    folder = write(tmp_path / "class", {"abc": files})
    options = "--assignment", rubric(tmp_path, own), "--out", out, "--format", "ids"
    assert run("grade", folder, *options, env=env).stdout == "cba!"
    result = stored(out)["cba"]
    assert (result["score"], result["flags"], result["notes"]) == (30, ["reversed"], [])
    assert find(result, "wall_follower.rule")["steps"] == 6
    assert (tmp_path / "site/own/executor-used").exists()
    write(tmp_path, {"book.csv": "Kennung,Wer,Punkte\ncba,X,\n"})
    run("export", out, "--gradebook", tmp_path / "book.csv", "--scale", env=env)
    assert (out / "book-filled.csv").read_text().endswith("cba,X,60\n")


def test_work_that_kills_its_worker_is_named_and_stops_nobody_else(tmp_path):
    code = """
        import os
        from grader.api import hookimpl

        @hookimpl
        def maze_grader_discover(submission):
            if submission.id == "b":
                os._exit(1)
    """
    folder = write(tmp_path / "class", {id: solution() | {f"{id}.py": ""} for id in "abc"})
    options = "--out", tmp_path / "out", "--jobs", 2
    done = run("grade", folder, *options, env=plugin(tmp_path, code), status=3)
    assert "b has no score" in done.stderr
    assert [result["score"] for result in stored(tmp_path / "out").values()] == [100, None, 100]


@pytest.mark.slow
def test_verify_pickles_no_check_in_the_background_while_it_uses_it(tmp_path):
    wary = """
    def __getstate__(self):
        import threading
        assert threading.current_thread() is threading.main_thread()
        return vars(self)

    def judge("""
    driver = "def look(program, name): return program.target()"
    env = plugin(tmp_path, KIND.replace("\n    def judge(", wary), driver=driver)
    files = {"solution/a.py": "def work(): return 1", "starter/a.py": ""}
    top = "roles: {it: {function: work}}"
    option = course(tmp_path / "course", "it: {kind: probing, role: it, points: 10}", files, top)
    assert "the solution scores 10" in run("verify", *option, env=env).stdout
