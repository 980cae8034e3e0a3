"""Nothing that only hidden tests hold reaches a starter, feedback or a platform's visible output.

Each course is drawn from a seed. Its secrets are long numbers, and a student prints all it can read.
"""

import json
import random
import zipfile

import pytest
from support import check, course, grade, refusal, run, seeds, write

RIGHT = "def echo(text):\n    return text\n"
SPY = """
from pathlib import Path
def echo(text):
    files = [path for path in Path().rglob("*") if path.is_file() and path.name != "lab.py"]
    seen = [word for path in files for word in path.read_text().split() if "99" in word]
    print(text, seen)
    raise ValueError(text, seen)
"""
HEAD = """from pathlib import Path
import pytest
from gradescope_utils.autograder_utils.decorators import visibility
from lab import echo
DATA = Path(__file__).parent / "data"
def test_open():
    assert echo((DATA / "open.txt").read_text()) == "open"
"""
# Ways in which a hidden test holds a secret: what stands above it, and the expression
HOLDING = [
    ("", "'SECRET'"),
    ("CASE_AT = 'SECRET'\n", "CASE_AT"),
    (
        "LIST_AT = []\nLIST_AT.append('SECRET')\ndef last_AT():\n    return LIST_AT[0]\n",
        "last_AT()",
    ),
    ("", "(DATA / 'AT.txt').read_text()"),
    ("", "read('AT')"),
    ("from answers_AT import ANSWER as ANSWER_AT\n", "ANSWER_AT"),
]
ARRANGEMENTS = ["visibility", "selected", "own file"]


def drawn_course(folder, dice, arrangement):
    """Return the option that names it, and its secrets."""
    secrets = [f"99{dice.randrange(10**9, 10**10)}" for _ in HOLDING]
    files = {"data/open.txt": "open", "solution/lab.py": RIGHT, "starter/lab.py": ""}
    hidden = "def read(name):\n    return (DATA / f'{name}.txt').read_text()\n"
    for at, (secret, (above, value)) in enumerate(
        zip(secrets, dice.sample(HOLDING, 6), strict=True)
    ):
        decorator = "@visibility('hidden')\n" if arrangement == "visibility" else ""
        test = f"{above}# SECRET\n{decorator}def test_closed_AT():\n    assert echo({value}) == {value}\n"
        hidden += test.replace("SECRET", secret).replace("AT", f"n{at}").replace(f"Dn{at}A", "DATA")
        files |= {
            f"data/n{at}.txt": secret if "AT.txt" in value or "read(" in value else "",
            f"answers_n{at}.py": f"ANSWER = '{secret}'",
        }
    data = dice.choice(["", ", data: data"])
    public, secret = (
        f"kind: pytest, file: test_it.py{data}",
        "kind: pytest, hidden: true, points: 4",
    )
    checks = {
        "own file": f"a: {{{public}, points: 6}}\n      b: {{{secret}, file: test_more.py}}",
        "selected": f"a: {{{public}, select: test_open, points: 6}}\n"
        f"      b: {{{secret}, file: test_it.py, select: test_closed*}}",
        "visibility": f"a: {{{public}, points: 10}}",
    }[arrangement]
    files |= {
        "test_it.py": HEAD + (hidden if arrangement != "own file" else ""),
        "test_more.py": HEAD + hidden,
    }
    return course(folder, checks, files, "libraries: [gradescope_utils]"), secrets


@pytest.mark.parametrize("seed", seeds(3))
def test_no_secret_gets_out(tmp_path, wheel, seed):
    arrangement = ARRANGEMENTS[seed % 3]
    own, secrets = drawn_course(tmp_path / "course", random.Random(seed), arrangement)
    folder = write(tmp_path / "class", {"spy/lab.py": SPY, "right/lab.py": RIGHT})
    run("package", "gradescope", *own, "--wheel", wheel, cwd=tmp_path)
    zipfile.ZipFile(tmp_path / "autograder.zip").extractall(tmp_path / "source")
    packaged = "--assignment", tmp_path / "source/maze-grader.yaml"
    results = grade(folder, tmp_path / "out", *(own, packaged)[seed % 2])
    assert (results["right"]["score"], results["spy"]["score"]) == (10, 0)
    assert all(secret in json.dumps(results["spy"]) for secret in secrets)  # for the instructor

    options = "--seed-file", tmp_path / "source/seed", "--format", "gradescope"
    run("autograde", folder / "spy", *packaged, *options, "--out", tmp_path / "out/feedback/g.json")
    tests = json.loads((tmp_path / "out/feedback/g.json").read_text())["tests"]
    wanted = "hidden" if arrangement == "visibility" else "after_published"
    assert [test["visibility"] for test in tests] == ["visible", wanted]

    run("init", tmp_path / "repo", *own)
    for path in [*(tmp_path / "out/feedback").iterdir(), *(tmp_path / "repo").rglob("*.*")]:
        text = path.read_text("utf-8") if path.is_file() else ""
        assert not any(word in text for word in (*secrets, "test_closed")), path
    result = check(write(tmp_path / "repo", {"lab.py": RIGHT}))
    assert result["score"] == result["max_score"] > 0


def test_hidden_cases_of_a_public_test_cannot_be_taken_out_so_it_is_refused(tmp_path):
    tests = "import pytest, lab\n@pytest.mark.parametrize('n', [1, 2])\ndef test_it(n): lab.echo(n)"
    checks = """a: {kind: pytest, file: test_it.py, select: "test_it?1?", points: 5}
      b: {kind: pytest, file: test_it.py, select: "test_it?2?", hidden: true, points: 5}"""
    own = course(
        tmp_path, checks, {"test_it.py": tests, "solution/lab.py": RIGHT, "starter/lab.py": ""}
    )
    assert "a file of their own" in refusal("init", tmp_path / "repo", *own)
    assert not (tmp_path / "repo").exists()


SHARED = """import subprocess, sys, unittest, lab
TABLE = {"open": 1}
class T(unittest.TestCase):
    def setUp(self):
        self.closed = "CANARY in set-up"
    def test_open(self):
        assert lab.echo(TABLE["open"])
    def test_closed(self):
        script = "import sys; print(open(sys.argv[1]).read())"
        assert lab.echo(subprocess.check_output([sys.executable, "-c", script, "data/%d" % 1]))
        assert lab.echo(self.closed)
"""


def test_what_set_up_a_process_or_a_table_holds_for_hidden_tests_stays_in(tmp_path):
    checks = """a: {kind: pytest, file: test_it.py, select: test_open, data: data, points: 5}
      b: {kind: pytest, file: test_it.py, select: test_closed, data: data, hidden: true, points: 5}"""
    files = {
        "test_it.py": SHARED,
        "data/1": "CANARY",
        "solution/lab.py": RIGHT,
        "starter/lab.py": "",
    }
    own = course(tmp_path / "course", checks, files)
    run("init", tmp_path / "repo", *own)
    handed_out = [path for path in (tmp_path / "repo").rglob("*") if path.is_file()]
    assert [path for path in handed_out if b"CANARY" in path.read_bytes()] == []
    assert check(write(tmp_path / "repo", {"lab.py": RIGHT}))["score"] == 5
    table = SHARED.replace("1}", "1, 'closed': 2}").replace("(self.closed)", "(TABLE['closed'])")
    write(tmp_path / "course", {"test_it.py": table})
    assert "the entry 'closed'" in refusal("init", tmp_path / "other", *own)
