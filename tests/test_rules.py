"""The check kind `rules`."""

import pytest
from support import check, course, edited, find, grade, refusal, rubric, said, write

PLAIN = "def f(xs):\n    return [x for x in xs]\n"


def in_class(body, bases="", name="S"):
    """Return a class whose method has this body from line 3, and an `f` that uses it."""
    return f"class {name}{bases}:\n    def insert(self, x):\n        {body}\ndef f(xs):\n    S()\n"


# A rule, then each program with the line that breaks it: None if it is kept, 0 if no one line does
CASES = {
    "forbid_imports: [collections, os.path]": [
        (PLAIN, None),
        (f"# import collections\ntext = 'import collections'\n{PLAIN}", None),
        (f"import collections_extra, os\n{PLAIN}", None),
        (f"import math, collections as c\n{PLAIN}", 1),
        (f"{PLAIN}from collections.abc import Sized\n", 3),
        (f"from os import path\n{PLAIN}", 1),
        ("def f(xs):\n    return __import__('collections').deque(xs)\n", 2),
        ("def f(xs):\n    pass\n", 1),
        ("def f(xs):\n    'Soon.'\n    raise NotImplementedError\n", 1),
    ],
    "forbid_calls: [sorted, sort, heapq.nsmallest]": [
        (PLAIN, None),
        ("def f(xs):\n    sorted = list(xs)\n    return sorted\n", None),
        ("def sort(xs):\n    return xs[:]\ndef f(xs):\n    return sort(xs)\n", None),
        ("def f(xs):\n    return sorted(xs)\n", 2),
        ("def f(xs):\n    xs.sort()\n    return xs\n", 2),
        ("order = sorted\ndef f(xs):\n    return order(xs)\n", 1),
        ("from heapq import nsmallest as n\ndef f(xs):\n    return n(9, xs)\n", 3),
        ("import builtins as b\ndef f(xs):\n    return b.sorted(xs)\n", 3),
        ("def g(xs):\n    return sorted(xs)\ndef f(xs):\n    return g(xs)\n", 2),
        ("def g():\n    sorted = 1\n    return sorted\ndef f(xs):\n    return sorted(xs)\n", 5),
        ("def f(xs):\n    return [x for x in xs]\ndef g(sorted):\n    return sorted\n", None),
    ],
    "forbid_calls: [max]": [
        ("class S:\n    def max(self):\n        return max(self.xs)\n" + PLAIN, 3),
        (
            "class S:\n    def max(self):\n        return len(self.xs)\ndef f(xs):\n    S().max()\n",
            None,
        ),
        ("def g():\n    def max(): return len([])\ndef f(xs):\n    return max(xs)\n", 4),
        ("ALL = [max for max in 'ab']\ndef f(xs):\n    return max(xs)\n", 3),
        ("def f(xs, max=max):\n    return max(xs)\n", 1),
        (f"max = max([1])\n{PLAIN}", 1),
        (f"{PLAIN}if __name__ == '__main__':\n    max([1])\n", None),
        (f"{PLAIN}if __name__ == '__main__':\n    pass\nelse:\n    max([1])\n", 6),
        ("if __name__ != '__main__':\n    def f(xs):\n        return max(xs)\n", 3),
    ],
    "require_calls: [heapq.heappush]": [
        (PLAIN, 0),
        ("import heapq as h\ndef f(xs):\n    h.heappush(xs, 1)\n", None),
        ("from heapq import *\ndef g(xs):\n    heappush(xs, 1)\ndef f(xs):\n    g(xs)\n", None),
        (f"import heapq\n{PLAIN}def unused(xs):\n    heapq.heappush(xs, 1)\n", 0),
    ],
    "recursion: true": [
        (PLAIN, 0),
        ("def f(xs):\n    return xs and f(xs[1:])\n", None),
        ("def f(xs):\n    def go(n):\n        return n and go(n - 1)\n    return go(3)\n", None),
        (f"{PLAIN}def unused(n):\n    return unused(n)\n", 0),
    ],
    "recursion: false": [
        (PLAIN, None),
        ("class S:\n    def pop(self):\n        return self.items.pop()\n" + PLAIN, None),
        ("def f(xs):\n    return g(xs)\ndef g(xs):\n    return xs and f(xs[1:])\n", 2),
        (
            in_class("return super().insert(x)", "(Base)") + in_class("return x + 1", name="Base"),
            None,
        ),
        (in_class("if self.left:\n            self.left.insert(x)"), 4),
        (in_class("for one in self.kids:\n            one.size()").replace("insert", "size"), 4),
        (in_class("self.a = S()\n        self.a.insert(x)"), 4),
        (in_class("return S.insert(self, x)"), 3),
        (in_class("side = self.left if x else self.right\n        side.insert(x)"), 4),
        (in_class("self.d.setdefault(x[0], S()).insert(x[1:])"), 3),
        (in_class("return 1 + len(self.next)").replace("insert", "__len__"), 3),
        (in_class("return len(self.children)").replace("insert", "__len__"), None),
        (in_class("self.a = x and S(x - 1)").replace("insert", "__init__"), 3),
        ("def f(xs):\n    return sum(map(f, xs))\n", 2),
        ("f = lambda xs: xs and f(xs[1:])\n", 1),
        (in_class("self.nodes = []\n        self.nodes.insert(0, x)"), None),
        (
            in_class("self.root = N()\n        self.root.insert(x)") + in_class("x()", name="N"),
            None,
        ),
        (
            in_class("self.inner.add(x)").replace("insert", "add_up").replace("add(", "add_up("),
            None,
        ),
        (in_class("return insert(x)") + "def insert(x):\n    return x + 1\n", None),
    ],
}


@pytest.mark.parametrize("rule", CASES)
def test_a_rule_follows_aliases_and_helpers_and_names_the_line(tmp_path, rule):
    checks = f"""rule: {{kind: rules, {rule}, points: 10}}
      free: {{kind: pytest, file: test_f.py, points: 0}}"""
    tests = "from work import f\ndef test_f():\n    assert f"
    assignment = course(tmp_path, checks, {"test_f.py": tests, "solution/work.py": PLAIN})
    work = {f"{at:02}/work.py": code for at, (code, _) in enumerate(CASES[rule])}
    results = grade(write(tmp_path / "class", work), tmp_path / "out", *assignment)
    for (code, line), result in zip(CASES[rule], results.values(), strict=True):
        assert result["score"] == (10 if line is None else 0), code
        if line:
            assert f"work.py:{line}:" in find(result, "work.rule")["message"], code


def test_a_rule_runs_nothing_and_reads_helper_files(tmp_path):
    assignment = course(tmp_path, "rule: {kind: rules, forbid_calls: sorted, points: 10}", {})
    files = {"work.py": f"import tools\n1 / 0\n{PLAIN}", "tools.py": "x = 1\n"}
    result = check(write(tmp_path / "work", files), *assignment)
    assert (result["score"], result["guards"]) == (10, [])
    write(tmp_path / "work", {"tools.py": "def g(xs):\n    return sorted(xs)\n"})
    assert "tools.py:2" in said(check(tmp_path / "work", *assignment))


def test_a_rule_for_one_role_leaves_the_others_alone(tmp_path):
    item = """items: {own: {points: 2, defaults: {kind: rules, forbid_calls: [id]}, checks: {
        a: {role: wall_follower, points: 1}, b: {role: tremaux, points: 1}}}}"""
    files = edited("wall_follower.py", "        return ", "        id(self)\n        return ")
    result = check(write(tmp_path / "work", files), "--assignment", rubric(tmp_path, item))
    assert [find(result, name)["score"] for name in ("own.a", "own.b")] == [0, 1]


def test_a_rule_that_could_never_match_is_refused(tmp_path):
    own = course(tmp_path, "it: {kind: rules, forbid_calls: [np.sort], points: 10}", {})
    assert "'np' is no module" in refusal("check", tmp_path, *own)
