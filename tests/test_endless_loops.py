"""A loop is ended early only if it could never end."""

import pytest
from support import NO_REPAIR, check, course, find, in_visit, only_linux, write

pytestmark = only_linux
HANG = 150  # seconds. The limits are far longer, so that only a proof can end one of these loops
PATIENT = "limits: {cpu_seconds: 3000, item_cpu_seconds: 3000}\nforgive: false\n"
TOP = """import itertools, math, random, signal, sys, time
from collections import deque
from enum import Enum
class Way(Enum):
    N, E, S, W = range(4)
    def right(self): return Way((self.value + 1) % 4)
class Box:
    count = 0
    def __bool__(self, calls=[0]):
        calls[0] += 1
        return calls[0] < N
def counter():
    count = 0
    def step():
        nonlocal count
        count += 1
        return count < N
    return step
def again():
    global total
    total += 1
    return total < N
total, N = 0, 1_200_000
"""
ENDLESS = {
    "bare": "while True: pass",
    "result_dropped": "way = Way.N\nwhile way is not Way.W:\n    way.right()",
    "circling": "box = Box(); box.way = Way.N\nwhile box.way: box.way = box.way.right()",
    "never_moves_on": "i, seen = 0, []\nwhile i < 3:\n    if i not in seen: seen.append(i)",
    "inner_for": "while True:\n    for n in range(3):\n        last = math.sqrt(n)",
    "inside_a_for": "for n in [1, 2]:\n    q = deque([n])\n    while q: q.append(q.popleft())",
}
# In each, the variables of the loop's own function are the same at every pass.
FINITE = {
    "for_loop": "for _ in [0] * (6 * N): pass",
    "for_with_handler": "for _ in [0] * N:\n    try: 1 / 0\n    except Exception: pass",
    "comprehension": "[0\n for _ in itertools.repeat(0, 4 * N)]",
    "iterator": "rest = iter([1] * (4 * N))\nwhile next(rest, 0): pass",
    "generator": "rest = (1 for _ in [0] * (3 * N))\nwhile next(rest, 0): pass",
    "global_name": "while again(): pass",
    "closure": "step = counter()\nwhile step(): pass",
    "class_attribute": "while Box.count < N: Box.count += 1",
    "default_argument": "box = Box()\nwhile box: pass",
    "in_a_module": "math.count = 0\nwhile math.count < 3 * N: math.count += 1",
    "by_getattr": "while getattr(sys, 'n', 0) < N: setattr(sys, 'n', getattr(sys, 'n', 0) + 1)",
    "chance": "random.seed(1)\nwhile random.random() > 3e-7: pass",
    "clock": "end = time.monotonic() + 0.3\nwhile time.monotonic() < end: pass",
    "alarm": "signal.signal(signal.SIGALRM, lambda *_: 1 / 0)\n"
    "signal.setitimer(signal.ITIMER_REAL, 0.3)\n"
    "try:\n    while True:\n        n = 1\nexcept ZeroDivisionError: pass",
}
REFEREE = """def cases(dice, hidden): return [] if hidden else {}
def judge(case, student): student.call(case)
"""


def failures(folder, loops):
    """Return what a referee is told of each loop, or None if it has ended."""
    bodies = (f"def {name}():\n{body}".replace("\n", "\n    ") for name, body in loops.items())
    work = "\n".join([TOP, *bodies, "def work(name): globals()[name]()"])
    referee = "it: {kind: referee, file: referee.py, role: it, points: 10}"
    top = f"{PATIENT}roles: {{it: {{function: work}}}}"
    assignment = course(folder / "course", referee, {"referee.py": REFEREE.format([*loops])}, top)
    result = check(write(folder / "work", {"a.py": work}), *assignment, timeout=HANG)
    return [run.get("failure") for run in result["items"][0]["checks"][0]["runs"]]


@pytest.mark.parametrize("name", ENDLESS)
def test_a_loop_whose_state_repeats_is_ended_and_named(tmp_path, name):
    (said,) = failures(tmp_path, {name: ENDLESS[name]})
    assert "`while " in said and "Is this an endless loop?" in said


@pytest.mark.slow
def test_a_loop_whose_state_is_out_of_sight_runs_to_its_end(tmp_path):
    assert failures(tmp_path, FINITE) == [None] * len(FINITE)


def test_under_pytest_it_meets_the_limit_that_it_would_have_met(tmp_path):
    tests = """import pytest
from a import work
def test_plain(): work()
@pytest.mark.timeout(2000)
def test_with_its_own(): work()
"""
    own = "it: {kind: pytest, file: test_a.py, points: 10}"
    assignment = course(tmp_path / "course", own, {"test_a.py": tests}, PATIENT)
    work = write(tmp_path / "work", {"a.py": "def work():\n while 1: pass"})
    result = check(work, *assignment, timeout=HANG)
    plain, timed = (run["failure"] for run in result["items"][0]["checks"][0]["runs"])
    assert "3000 s of CPU" in plain and "the test's own timeout" in timed


@pytest.mark.slow
def test_looking_at_a_loop_adds_nothing_to_its_count_of_steps(tmp_path):
    """The two run the same lines, but the timer goes off far more often in the second."""

    def values(size):
        loop = f"turns = 0\nwhile turns >= 0:\n    turns += min(1, sum(range({size})))"
        work = write(tmp_path / str(size), in_visit(loop))
        result = check(work, "--assignment", NO_REPAIR, "--only", "wall_follower.rule")
        return find(result, "wall_follower.rule")["focus"]["values"]

    assert values(2)["turns"] == values(30)["turns"]
