"""A test passes here if and only if it passes under plain pytest.

The oracle is the comparison that `verify` makes. Each program is drawn from a seed.
"""

import random

import pytest
from support import ONE_FILE, course, failed_tests, seeds, write

from grader.commands.agreement import compare
from grader.lms.downloads.collect import read_submission
from grader.rubric.load import load_assignment
from grader.running.observing import grade_alone
from grader.running.plan import make_plan

# Ways to write `def NAME(n)`, which should return 2 * n. Each leans on the interpreter somehow.
WAYS = [
    "def NAME(n): return n * 2",
    "TABLE_NAME = [2 * n for n in range(300_000)]\ndef NAME(n): return TABLE_NAME[n]",
    "with open('two.txt') as f: TWO_NAME = int(f.read())\ndef NAME(n): return n * TWO_NAME",
    "def NAME(n): return n * int(open('own/two.csv').read())",
    "def NAME(n): return n * int(open('absent.txt').read())",
    "from parts.sums import add\ndef NAME(n): return add(n, n)",
    "def NAME(n):\n    import parts\n    return parts.add(n, n)",
    "def NAME(n):\n    import Parts\n    return 2 * n",
    "try: import absent\nexcept ImportError: absent = None\ndef NAME(n): return absent or n * 2",
    "def NAME(n): return n * (len(__name__) - 1)",
    "import pickle\nclass CNAME(int): pass\ndef NAME(n): return pickle.loads(pickle.dumps(CNAME(2 * n)))",
    "import inspect\ndef NAME(n): return n * len(inspect.getsourcelines(NAME)[0]) * 2",
    "import asyncio\ndef NAME(n): return asyncio.run(asyncio.sleep(0, 2 * n))",
    "import sqlite3\ndef NAME(n): return sqlite3.connect('NAME.db').execute(f'select 2 * {n}').fetchone()[0]",
    "import time\ndef NAME(n):\n    t = time.time(); sum(range(10**6))\n    return 2 * n * (time.time() - t > 0.001)",
    "def NAME(n): return n * int(input())",
    "CALLS_NAME = []\ndef NAME(n):\n    CALLS_NAME.append(n)\n    return 2 * CALLS_NAME[0]",
    "import random\ndef NAME(n):\n    random.seed(5)\n    return n * random.randint(2, 3)",
    "def NAME(n): exit(0)",
    "def NAME(n): return n + 2",
]
NAMES = [f"f{at}" for at in range(len(WAYS))]
TESTS = f"""
import io, pytest, lab
@pytest.mark.parametrize("name", {NAMES})
@pytest.mark.parametrize(("n", "typed"), [(2, "2"), (7, None)])
def test_twice(name, n, typed, monkeypatch):
    if typed:
        monkeypatch.setattr("sys.stdin", io.StringIO(typed))
    assert getattr(lab, name)(n) == 2 * n
"""
BESIDE = {
    "parts/__init__.py": "from .sums import add",
    "parts/sums.py": "from operator import add",
    "own/two.csv": "2",
    "two.txt": "3",  # the course's wins
}


def program(ways):
    return BESIDE | {
        "lab.py": "\n".join(w.replace("NAME", n) for w, n in zip(ways, NAMES, strict=True))
    }


@pytest.fixture(scope="module")
def plan(tmp_path_factory):
    files = {"test_it.py": TESTS, "two.txt": "2", "solution": program([WAYS[0]] * len(WAYS))}
    checks = ONE_FILE.replace("}", ", data: two.txt}")
    _, file = course(tmp_path_factory.mktemp("course"), checks, files, "forgive: false")
    return make_plan(load_assignment(file), "seed", unconfined=True)


@pytest.mark.parametrize("seed", seeds(3))
def test_every_verdict_is_that_of_plain_pytest(plan, tmp_path, seed):
    dice = random.Random(seed)
    ways = dice.choices(WAYS, k=len(WAYS)) if seed else dice.sample(WAYS, len(WAYS))
    folder = dice.choice(["", "hw/", "my work/src/"])
    files = {folder + name: text for name, text in program(ways).items()}
    work = read_submission(write(tmp_path, files), plan.assignment)
    result = grade_alone(work, plan)
    assert compare(work, result, plan) == ({"pytest": 2 * len(WAYS)}, [])
    assert 0 < len(failed_tests(result)) < len(WAYS)
