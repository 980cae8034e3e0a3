"""Comments, blank lines, names, unused code and the split into files change no score.

Nor does the language. Each disguise is drawn from a seed.
"""

import random
import re

import pytest
from support import FULL, grade, scores, seeds, solution, write

MAZE, FOLLOWER, SOLVER = "enchanted_maze.py", "wall_follower.py", "improved_solver.py"
J_MAZE, J_FOLLOWER = "maze/EnchantedMaze.java", "solver/WallFollower.java"
J_SOLVER = "solver/ImprovedSolver.java"
# Line for line the same mistakes: each as (the file, its right text, the slip, ...) in each language
TWINS = {
    "sign": ((MAZE, "x + direction", "x - direction"), (J_MAZE, "X() + direction", "X() - direction")),
    "not-inverted": ((MAZE, "direction.inverse()", "direction"), (J_MAZE, "direction.inverse()", "direction")),
    "returns-the-start": ((MAZE, "return neighbour", "return room"), (J_MAZE, "return neighbour", "return room")),
    "misspelt": ((MAZE, "return neighbour", "return neighbor"), (J_MAZE, "return neighbour", "return neighbor")),
    "one-wall": ((MAZE, "room.remove_wall(direction)", "pass"), (J_MAZE, "room.removeWall(direction);", "")),
    "swapped": ((MAZE, "Room(x, y)", "Room(y, x)"), (J_MAZE, "Room(x, y);\n    }", "Room(y, x);\n    }")),
    "two-in-dig": (
        (MAZE, "x + direction", "x - direction", "direction.inverse()", "direction"),
        (J_MAZE, "X() + direction", "X() - direction", "direction.inverse()", "direction"),
    ),
    "if-for-while": ((FOLLOWER, "while room", "if room"), (J_FOLLOWER, "while (room", "if (room")),
    "turn": ((FOLLOWER, "heading.left()", "heading.right()"), (J_FOLLOWER, "heading.left()", "heading.right()")),
    "heading": ((FOLLOWER, "self.heading = direction", "pass"), (J_FOLLOWER, "heading = direction;", "")),
    "no-return": ((FOLLOWER, "return direction", ""), (J_FOLLOWER, "return direction;", "")),
    "punctuation": ((FOLLOWER, "(direction):", "(direction)"), (J_FOLLOWER, "right();", "right()")),
    "constant": ((SOLVER, "back] == 1", "back] == 2"), (J_SOLVER, "back) == 1", "back) == 2")),
    "way-back": ((SOLVER, "choice.inverse()", "choice"), (J_SOLVER, "choice.inverse()", "choice")),
}  # fmt: skip
ASSIGNMENTS = "maze-pset", "maze-pset-java"
WORDS = [
    "open",
    "the",
    "wall",
    "then",
    "turn",
    "left",
    "if",
    "marks",
    "return",
    "choice",
    "room",
    "TODO",
    "while",
    "x",
    "y",
]


def with_slips(name, is_java):
    (file, *texts), files = TWINS[name][is_java], solution(ASSIGNMENTS[is_java])
    for old, new in zip(texts[::2], texts[1::2], strict=True):
        assert old in files[file]
        files[file] = files[file].replace(old, new)
    return files


def disguised(files, dice, is_java):
    def remark():
        return f"{'//' if is_java else '#'} {' '.join(dice.choices(WORDS, k=12))}"

    def unused(number):
        if is_java:
            return (
                f"    static int spare{number}(int a) {{ return a > {number} ? a - 1 : a * 2; }}\n"
            )
        return f"\ndef spare_{number}(a):\n    return a - 1 if a > {number} else a * 2\n"

    names = {
        old: f"{dice.choice(WORDS)}_{old[0]}"
        for old in ("heading", "choice", "been_here", "beenHere")
    }
    others = {}
    for file, text in files.items():
        for old, new in names.items():
            text = re.sub(rf"\b{old}\b", new, text)
        spare = "".join(map(unused, range(dice.randrange(20, 80))))
        text = f"{text.rstrip().removesuffix('}')}{spare}}}\n" if is_java else text + spare
        lines = [
            line
            for own in text.split("\n")
            for line in (*(dice.choice(["", remark()]) for _ in range(dice.randrange(8))), own)
        ]
        others[file] = "\n".join(lines)
    if not is_java and dice.random() < 0.5:  # the helper goes into a file of its own
        head, _, rest = others[SOLVER].partition("class ImprovedSolver")
        imports = "from maze import Direction, MazeSolver, Room\nfrom passages import *\n"
        others |= {"passages.py": head, SOLVER: f"{imports}class ImprovedSolver{rest}"}
    return others


def before_gates(folder, works, is_java):
    options = "--assignment", ASSIGNMENTS[is_java], "--jobs", 2
    results = grade(write(folder / "class", works), folder / "out", *options)
    return {name: scores(result, "before_gate") for name, result in results.items()}


@pytest.mark.parametrize(
    "is_java", [False, pytest.param(True, marks=pytest.mark.slow)], ids=["python", "java"]
)
@pytest.mark.parametrize("seed", seeds(2))
def test_a_disguise_changes_no_score(tmp_path, request, seed, is_java):
    if is_java:
        request.getfixturevalue("jdk")
    dice = random.Random(seed)
    plain = {name: with_slips(name, is_java) for name in dice.sample(sorted(TWINS), 4)}
    works = plain | {f"{name}-disguised": disguised(plain[name], dice, is_java) for name in plain}
    found = before_gates(tmp_path, works, is_java)
    for name in plain:
        assert found[f"{name}-disguised"] == found[name] != FULL


@pytest.mark.usefixtures("jdk")
@pytest.mark.slow
def test_twins_get_the_same_score(tmp_path):
    python, java = (
        before_gates(tmp_path / str(is_java), {n: with_slips(n, is_java) for n in TWINS}, is_java)
        for is_java in (False, True)
    )
    assert java == python
    for name, found in python.items():
        (item,) = (item for item in FULL if found[item] < FULL[item])
        assert found[item] >= FULL[item] * (0.5 if name == "two-in-dig" else 0.75), name
