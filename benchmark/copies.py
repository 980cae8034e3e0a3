"""Plants disguised copies among independent programs, and sees where `similar` ranks them."""

import ast
import builtins
import json
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from random import Random

PLANTED = 10
# Nothing is run: this only gives `grade` something to store the code under.
_RUBRIC = "id: copies\npoints: 1\nitems: {work: {points: 1, manual: true}}\n"


def disguised(sources: list[str], random: Random) -> str:
    """Return the files as one, with new names, layout and comments, and definitions reordered."""
    tree = ast.parse("\n".join(sources))
    nodes = list(ast.walk(tree))
    own = {n.id for n in nodes if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)}
    own |= {n.attr for n in nodes if isinstance(n, ast.Attribute) and isinstance(n.ctx, ast.Store)}
    own |= {n.arg for n in nodes if isinstance(n, ast.arg)} - {"self"}
    names = {name: f"v{random.randrange(10**6)}" for name in sorted(own - set(dir(builtins)))}
    for node in nodes:
        for field in ("id", "arg", "attr"):
            if getattr(node, field, None) in names:
                setattr(node, field, names[getattr(node, field)])
        if isinstance(node, ast.Module | ast.ClassDef):
            node.body.sort(key=lambda n: random.random() if isinstance(n, ast.FunctionDef) else 0)
    return "\n".join(
        line
        + (f"  # step {random.randrange(99)}" if random.random() < 0.3 and '"' not in line else "")
        for line in ast.unparse(tree).split("\n")
    )


def made_up_program(random: Random) -> str:
    """Return some 80 lines that are like no other's. They are for timing, and do nothing useful."""

    def value(depth: int) -> str:
        if not depth:
            return random.choice([*"abcde", "self.size", "0", "1", "len(a)"])
        forms = ("{} + {}", "{} * {}", "max({}, {})", "a[{}] - {}", "({} < {})", "b.get({}, {})")
        return random.choice(forms).format(value(depth - 1), value(random.randrange(depth)))

    forms = ("c = {}", "d += {}", "a.append({})", "if {}: return e", "while {}: e -= 1")
    return "".join(
        f"def part{n}(self, a, b, c, d, e):\n"
        + "".join(f"    {random.choice(forms).format(value(2))}\n" for _ in range(9))
        for n in range(8)
    )


def programs_in(folder: Path) -> list[str]:
    """Return the Python files of a folder that parse, less what look like further attempts.

    Those are files that share most of their lines, names and all, with an earlier one.
    """
    programs: dict[str, set[str]] = {}
    for path in sorted(folder.glob("*.py")):
        with suppress(SyntaxError, ValueError):
            lines = set(ast.unparse(ast.parse(text := path.read_text("utf-8"))).split("\n"))
            if all(len(lines & other) <= 0.6 * len(lines | other) for other in programs.values()):
                programs[text] = lines
    return list(programs)


def plant(folder: Path, students: list[list[str]], random: Random) -> set[frozenset[str]]:
    """Write and grade a class with copies in it, and return the pairs that should be found."""
    work = {f"s{n}": files for n, files in enumerate(students)}
    originals = random.sample(sorted(work), PLANTED)
    work |= {f"copy-of-{id}": [disguised(work[id], random)] for id in originals}
    for id, files in work.items():
        (folder / "class" / id).mkdir(parents=True)
        for number, text in enumerate(files):
            (folder / "class" / id / f"part{number}.py").write_text(text, "utf-8")
    store_class(folder, "python")
    return {frozenset((id, f"copy-of-{id}")) for id in originals}


def store_class(folder: Path, language: str) -> None:
    """Grade the folder's class, so that `similar` can be run on it."""
    (folder / "rubric.yaml").write_text(f"{_RUBRIC}language: {language}\n")
    _grader(folder, "grade", "class", "--assignment", "rubric.yaml", "--out", "out")


def in_top_ten(folder: Path, planted: set[frozenset[str]]) -> int:
    """Run `similar`, and return how many of its first ten pairs were planted."""
    pairs = json.loads(_grader(folder, "similar", "out", "--format", "json"))["pairs"]
    return sum(frozenset(pair["students"]) in planted for pair in pairs[:10])


def _grader(folder: Path, *words: str) -> bytes:
    command = [sys.executable, "-m", "grader", *words]
    return subprocess.run(command, cwd=folder, capture_output=True, check=True).stdout
