"""Helpers that drive the real command."""

import csv
import html
import io
import json
import os
import re
import shutil
import subprocess
import sys
import textwrap
import urllib.request
import zipfile
from pathlib import Path
from urllib.parse import urljoin

import pytest

ROOT = Path(__file__).resolve().parent.parent
SAMPLES = ROOT / "submissions/maze-pset"
FULL = {"factory": 15, "dig": 25, "wall_follower": 30, "tremaux": 30}
ONE_FILE = "it: {kind: pytest, file: test_it.py, points: 10}"  # the checks of a `course`
NO_REPAIR = ROOT / "tests/data/no-repair.yaml"
LINUX = sys.platform == "linux"
only_linux = pytest.mark.skipif(not LINUX, reason="needs the Linux sandbox")


def seeds(count):
    """Return the seeds of a property test. All but the first are among the long trials."""
    return [pytest.param(seed, marks=[pytest.mark.slow] if seed else []) for seed in range(count)]


def command(*arguments, program=None):
    """Return the words. Unless told otherwise, `grade` has one worker and seeks no repair."""
    words = [*map(str, [*([program] if program else [sys.executable, "-m", "grader"]), *arguments])]
    if arguments[:1] == ("grade",):
        words += [] if LINUX else ["--allow-unconfined"]
        words += [] if {"--jobs", "--cluster"} & set(words) else ["--jobs", "1"]
        words += [] if "--assignment" in words else ["--assignment", str(NO_REPAIR)]
    return words


def environment(env=None):
    own = {name: value for name, value in os.environ.items() if not name.startswith("GITHUB_")}
    return own | {"MAZE_GRADER_DEBUG": "1", "PYTHONIOENCODING": "utf-8"} | (env or {})


def shell(words, *, status=0, env=None, input="", timeout=1800, **options):
    done = subprocess.run(
        [*map(str, words)],
        capture_output=True,
        encoding="utf-8",
        env=environment(env),
        input=input,
        timeout=timeout,  # only against a hang; `verify` takes over ten minutes on a slow machine
        **options,
    )
    assert status is None or done.returncode == status, done.stdout + done.stderr
    return done


def run(*arguments, program=None, **options):
    return shell(command(*arguments, program=program), **options)


def refusal(*arguments, **options):
    """Return the message of a command that must end with status 2."""
    done = run(*arguments, status=2, **options)
    assert "Traceback" not in done.stderr
    return done.stderr


def check(path, *arguments, **options):
    done = run("check", path, "--format", "json", *arguments, status=None, **options)
    assert done.returncode in (0, 1), done.stderr
    return json.loads(done.stdout)["submissions"][0]


def stored(out):
    results = json.loads((Path(out) / "results.json").read_text())["submissions"]
    return {result["id"]: result for result in results}


def grade(folder, out, *arguments, seed="test", **options):
    run("grade", folder, "--out", out, *(["--seed", seed] if seed else []), *arguments, **options)
    return stored(out)


def scores(result, key="score"):
    return {item["id"]: item[key] for item in result["items"]}


def find(result, name):
    item_id, check_id = name.split(".")
    item = next(item for item in result["items"] if item["id"] == item_id)
    return next(check for check in item["checks"] if check["id"] == check_id)


def said(result):
    messages = [check["message"] for item in result["items"] for check in item["checks"]]
    return "\n".join(messages + result["notes"])


def failed_tests(result):
    runs = (run for item in result["items"] for check in item["checks"] for run in check["runs"])
    return [run["case"] for run in runs if "failure" in run]


def notebook(cells):
    return json.dumps({"cells": [{"cell_type": "code", "source": [cell]} for cell in cells]})


def files_of(folder):
    paths = sorted([*Path(folder).glob("*.py"), *Path(folder).rglob("*.java")])
    return {path.relative_to(folder).as_posix(): path.read_text("utf-8") for path in paths}


def solution(assignment="maze-pset"):
    return files_of(ROOT / "reference" / assignment / "solution")


def edited(name, old, new, assignment="maze-pset"):
    files = solution(assignment)
    assert old in files[name]
    return files | {name: files[name].replace(old, new)}


def in_visit(code, name="wall_follower.py"):
    """Return the solution with this code first in a `visit`: on line 12 of wall_follower.py."""
    head, quotes, rest = solution()[name].rpartition('"""\n')
    return solution() | {name: f"{head}{quotes}{textwrap.indent(code, ' ' * 8)}\n{rest}"}


def after_classes(code, name="wall_follower.py"):
    """Return the solution with this code at the end: on line 17 of wall_follower.py."""
    return solution() | {name: f"{solution()[name]}{code}\n"}


def write(folder, files):
    Path(folder).mkdir(parents=True, exist_ok=True)
    for name, content in files.items():
        path = Path(folder, name)
        if isinstance(content, dict):
            write(path, content)
        else:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content.encode() if isinstance(content, str) else content)
    return Path(folder)


def zipped(files, method=zipfile.ZIP_DEFLATED):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", method) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def under(prefix, files):
    return {f"{prefix}{name}": content for name, content in files.items()}


def rubric(folder, text, base="maze-pset", repair=False):
    """Write an assignment that extends a built-in one. Its own text starts on line 2."""
    text = f"extends: {base}\n{textwrap.dedent(text).strip()}\nrepair: {repair}\n"
    write(folder, {"rubric.yaml": text})
    return Path(folder, "rubric.yaml")


def course(folder, checks, files, top="", repair=False):
    """Write an assignment with one item, `work`, of 10 points. Return the option that names it."""
    text = f"id: own\npoints: 10\nstarter: starter\nsolution: solution\n{top}\n"
    text += f"items:\n  work:\n    points: 10\n    checks:\n      {checks}\nrepair: {repair}\n"
    write(folder, files | {"assignment.yaml": text})
    return "--assignment", Path(folder, "assignment.yaml")


def lacking(what):
    """Skip the test, unless CI has promised that nothing is lacking."""
    (pytest.fail if os.environ.get("REQUIRE_TOOLS") else pytest.skip)(f"{what} is not installed")


def jdk_tool(name):
    home = os.environ.get("JAVA_HOME")
    return (home and shutil.which(name, path=Path(home, "bin"))) or shutil.which(name)


def junit_jars(version):
    """Return the paths of Debian's."""
    names = ["junit4", "hamcrest"]
    if version == 5:
        names = [f"junit-jupiter-{part}" for part in ("api", "engine", "params")]
        names += [f"junit-platform-{part}" for part in ("commons", "engine", "launcher")]
        names += ["opentest4j", "apiguardian-api", "assertj-core"]
    paths = [Path("/usr/share/java", f"{name}.jar") for name in names]
    return paths if all(map(Path.is_file, paths)) else lacking(f"JUnit {version}")


def tool(*names):
    return next(filter(None, map(shutil.which, names)), None) or lacking(names[0])


def python(version):
    """Return the path of that version of Python."""
    for name in filter(
        None, (shutil.which(f"python{version}", path=p) for p in os.get_exec_path())
    ):
        words = [name, "-c", "import sys; print(sys.executable)"]
        done = shell(words, status=None, env={"PYENV_VERSION": version})
        if done.returncode == 0:
            return done.stdout.strip()
    return lacking(f"Python {version}")


def install(folder, *requirements, interpreter=sys.executable):
    """Return the folder of commands of a new environment that has these installed."""
    shell([interpreter, "-m", "venv", folder])
    commands = folder / ("Scripts" if os.name == "nt" else "bin")
    shell([commands / "python", "-m", "pip", "install", "--quiet", *requirements])
    return commands


STYLE = """
    items:
      factory: null
      tremaux: null
      style:
        title: Style
        points: 10
        manual: true
        deductions:
          long: {points: 2, text: Split this method.}
          names: {points: 1.5, text: Choose better names.}
"""  # with dig and wall_follower, 65 points


class Reviewer:
    """A running `maze-grader review`, and the requests that its page makes."""

    def __init__(self, out, author, *arguments):
        words = command("review", out, "--author", author, "--no-browser", *arguments)
        self.out = out
        self.process = subprocess.Popen(words, stdout=subprocess.PIPE, text=True, env=environment())
        self.address = self.process.stdout.readline().split()[-1]

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.terminate()
        self.said = self.process.communicate()[0]

    def request(self, path="", body=None, **headers):
        """Return the status and the text of the answer."""
        data = body and json.dumps(body).encode()
        headers |= {"Content-Type": "application/json"}
        opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        try:
            answer = opener.open(urllib.request.Request(urljoin(self.address, path), data, headers))
        except urllib.error.HTTPError as error:
            answer = error
        with answer:
            return answer.status, html.unescape(answer.read().decode())

    def do(self, student, action, status=200, **details):
        result = stored(self.out)[student]
        page = self.request(f"?student={result['number']}")[1]
        seen = re.search('data-seen="(.*?)"', page)[1]
        body = {"student": result["number"], "hash": result["hash"][:12], "queue": "all"}
        body |= {"action": action, "batch": os.urandom(8).hex(), "seen": seen}
        answer = self.request("marks", body | details)
        assert answer[0] == status or (status is None and answer[0] in (200, 409)), answer[1]
        return answer[1]


def scores_in(text, column=-1, key=0):
    """Return the cells of one column of a filled gradebook, by those of another."""
    return {row[key]: row[column] for row in list(csv.reader(text.splitlines()))[1:]}
