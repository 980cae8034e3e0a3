"""A check's run depends on the work, the check and the seed alone. A regrade equals a fresh run."""

import json
import random

import pytest
from support import SAMPLES, after_classes, files_of, grade, in_visit, rubric, seeds, write

# Each remembers its calls somewhere that loading the student's modules afresh does not clear.
PLACES = ["math", "builtins", "os.path", "collections.Counter", "maze.Direction.NORTH"]
COUNTING = """import {module}
{place}.calls = getattr({place}, "calls", 0) + 1
assert {place}.calls < {most}"""


def by_check(results):
    return {
        (id, item["id"], check["id"]): (check["verdict"], check["score"], check["runs"])
        for id, result in results.items()
        for item in result["items"]
        for check in item["checks"]
    }


def assert_same_in_any_company(tmp_path, dice, work, items, top):
    """Grade with all the items, with all in another order and one job, and with just one."""
    folder, names = write(tmp_path / "class", work), list(items)

    def graded(chosen, *options):
        own = {name: items[name] for name in chosen}
        write(tmp_path, {"a.yaml": json.dumps(top(own))})
        out = tmp_path / "-".join(chosen)
        return by_check(grade(folder, out, "--assignment", tmp_path / "a.yaml", *options))

    together = graded(names)
    assert graded(names[::-1], "--jobs", 1) == together
    assert graded([dice.choice(names[1:-1])]).items() <= together.items()
    assert {"passed"} < {verdict for verdict, _, _ in together.values()}


@pytest.mark.parametrize("seed", seeds(2))
def test_refereed_checks(tmp_path, seed):
    dice = random.Random(seed)
    work = {
        place: in_visit(
            COUNTING.format(module=place.split(".")[0], place=place, most=dice.randint(40, 80))
        )
        for place in PLACES
    }
    work["pauses"] = in_visit(f"import time; time.sleep({dice.uniform(0.8, 1.2)})")
    sets = dice.sample(["turns", "turns", "trees", "combs", "example1"], 5)
    common = {"kind": "arrives", "role": "wall_follower", "algorithm": "left-hand", "points": 1}
    common |= {"cap": "2 per passage", "bumps": 3}
    items = {
        f"i{at}": {"points": 1, "checks": {"it": common | {"mazes": mazes}}}
        for at, mazes in enumerate(sets)
    }
    built_in = dict.fromkeys(("factory", "dig", "wall_follower", "tremaux"))
    top = {"extends": "maze-pset", "repair": False, "forgive": False}
    assert_same_in_any_company(
        tmp_path, dice, work, items, lambda own: top | {"items": built_in | own}
    )


@pytest.mark.parametrize("seed", seeds(2))
@pytest.mark.slow
def test_pytest_checks(tmp_path, seed):
    dice = random.Random(seed)
    bodies = {
        "module": "SEEN.append(n)\n    return n + len(SEEN) // 3",
        "file": "open('seen', 'a').write('x')\n    return n + len(open('seen').read()) // 3",
        "library": "math.seen = getattr(math, 'seen', 0) + 1\n    return n + math.seen // 3",
        "dice": "return n + (random.random() < 0.5)",
        "time": "while n == 0 or time.process_time() < 0.12: pass\n    return n",
    }
    head = "import math, random, time\nSEEN = []\ndef f(n):\n    "
    work = {f"{name}/lab.py": head + body for name, body in bodies.items()}
    items = {}
    for at in range(3):
        numbers = [0] * 4 if at == 0 else dice.sample(range(1, 99), 2)
        tests = f"import pytest, lab\n@pytest.mark.parametrize('n', {numbers})\n"
        write(tmp_path, {f"test_{at}.py": f"{tests}def test_it(n): assert lab.f(n) == n"})
        check = {"kind": "pytest", "file": f"test_{at}.py", "points": 1}
        items[f"i{at}"] = {"points": 1, "checks": {"it": check}}
    top = {"id": "own", "modules": "lab", "repair": False, "limits": {"cpu_seconds": 0.25}}
    assert_same_in_any_company(
        tmp_path, dice, work, items, lambda own: top | {"points": len(own), "items": own}
    )


EXTRA = """
    extra:
      points: 10
      checks:
        it: {kind: keeps-rule, role: tremaux, algorithm: tremaux, cap: 3 per passage, bumps: 3,
             mazes: mine, points: 10}"""
MAZES = "mazes: {mine: [{dig: N N exit}, {generate: loops, size: 5x5, exit: none, hidden: true}]}"


@pytest.mark.parametrize("seed", seeds(2))
@pytest.mark.slow
def test_a_regrade_equals_a_fresh_run(tmp_path, seed):
    work = {name: files_of(SAMPLES / name) for name in ("never-turns-back", "random-walk")}
    work["patches"] = after_classes("import maze; maze.Room.has_wall = maze.Room.__repr__\ninput()")
    folder = write(tmp_path / "class", work)
    kept = random.Random(seed).sample(["tremaux", "wall_follower"], 2)
    steps = [(kept, ""), (kept, EXTRA), (["tremaux"], EXTRA), ([], EXTRA)]
    extra_scores = []
    for at, (items, more) in enumerate(steps):
        gone = {"factory", "dig", "wall_follower", "tremaux"} - set(items)
        text = "".join(f"\n    {name}: null" for name in sorted(gone))
        own = "--assignment", rubric(tmp_path, f"{MAZES}\nitems:{text}{more}")
        regraded = grade(folder, tmp_path / "again", *own)
        if at:
            assert regraded == grade(folder, tmp_path / f"fresh-{at}", *own)
            extra_scores.append(regraded["never-turns-back"]["items"][-1]["score"])
    # The mistake costs once: in the new item only when no other has shown it.
    assert extra_scores[0] == extra_scores[1] == 10 > extra_scores[2]
    assert regraded["patches"]["flags"] == []
