"""Right solvers never lose a point outside the gate, and wrong ones are ranked and named."""

from contextlib import closing
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from mutants import trial
from support import FULL, SAMPLES, check, edited, files_of, find, grade, scores, solution, write

from grader.model.submission import Submission
from grader.rubric.load import load_assignment
from grader.running.observing import run_and_grade, runner_for
from grader.running.plan import make_plan

SOLVERS = """
import random
from collections import Counter
from maze import Direction, MazeSolver

class Bumping(MazeSolver):
    def __init__(self):
        self.dice, self.bumps, self.heading = random.Random({luck}), 0, Direction({heading})
        self.marks, self.back = {owner}, None

    def visit(self, room):
        walls = [d for d in Direction if room.has_wall(d)]
        if walls and self.bumps < {bumps} and self.dice.random() < 0.7:
            self.bumps += 1
            return self.dice.choice(walls)
        self.bumps = 0
        self.heading = self.choose(room, [d for d in Direction if d not in walls])
        self.back = self.heading.inverse()
        return self.heading

class WallFollower(Bumping):
    def choose(self, room, doors):
        h = self.heading
        return next(d for d in (h.left(), h, h.right(), h.inverse()) if d in doors)

class ImprovedSolver(Bumping):
    def choose(self, room, doors):
        if {junctions_only} and len(doors) == 2 and self.back:
            return next(d for d in doors if d is not self.back)
        known = any(self.marks[room, d] for d in doors)
        self.marks[room, self.back] += 1
        if known and self.marks[room, self.back] == 1:
            way = self.back
        else:
            order = {order}
            way = min(doors, key=lambda d: (self.marks[room, d], {tie_break}))
        self.marks[room, way] += 1
        return way
"""
ORDERS = st.permutations(range(4))
TIE_BREAKS = st.sampled_from(
    ["order[d.value]", "order[d.value - self.heading.value]", "self.dice.random()"]
)


@pytest.fixture(scope="module")
def score():
    assignment = load_assignment()
    with closing(runner_for(make_plan(assignment, None, True))) as runner:
        yield lambda files, seed: run_and_grade(
            Submission("x", files), replace(make_plan(assignment, seed), explains=False), runner
        )


def solvers(owner="Counter()", **choices):
    maze = solution()["enchanted_maze.py"]
    return {"maze_work.py": maze, "solvers.py": SOLVERS.format(owner=owner, **choices)}


@pytest.mark.slow
@settings(max_examples=60)
@given(
    seed=st.integers(0, 10**9),
    luck=st.integers(0, 10**9),
    heading=st.integers(0, 3),
    bumps=st.integers(0, 3),
    junctions_only=st.booleans(),
    order=ORDERS,
    tie_break=TIE_BREAKS,
)
def test_a_right_solver_never_loses_a_point_outside_the_gate(score, seed, **choices):
    assert scores(score(solvers(**choices), str(seed)), "before_gate") == FULL


@settings(max_examples=25)
@given(order=ORDERS, tie_break=TIE_BREAKS, junctions_only=st.booleans())
def test_shared_marks_cost_just_their_own_check_on_public_mazes(score, **choices):
    shared = "globals().setdefault('MARKS', Counter())"
    result = score(solvers(shared, luck=1, heading=0, bumps=0, **choices), None)
    assert scores(result, "before_gate") == FULL | {"tremaux": 28}
    assert find(result, "tremaux.independent")["verdict"] == "failed"


@settings(max_examples=25)
@given(
    order=ORDERS,
    sample=st.sampled_from(
        ["depth-first-search", "least-visited-room", "marks-on-rooms", "never-turns-back"]
    ),
)
@pytest.mark.slow
def test_a_look_alike_is_shown_on_a_tiny_maze_whatever_its_ties(score, order, sample):
    files = files_of(SAMPLES / sample)
    code = files["improved_solver.py"].replace("in Direction", f"in map(Direction, {order})")
    rule = find(score(files | {"improved_solver.py": code}, None), "tremaux.rule")
    assert (rule["verdict"], rule["runs"][-1]["case"]) == ("failed", "lasso")


@pytest.mark.parametrize("seed", "abcd")
def test_the_ranking_before_the_gate(score, seed):
    names = ("textbook", "depth-first-search", "least-visited-room", "random-walk")
    true, search, greedy, random, follower = (
        scores(score(files_of(SAMPLES / name), seed), "before_gate")["tremaux"]
        for name in (*names, "wall-follower-as-tremaux")
    )
    assert true == 30 > search > greedy > 2 >= max(random, follower)
    assert 0 < scores(score(files_of(SAMPLES / "right-hand"), seed))["wall_follower"] < 15


def test_a_fourth_bump_in_a_row_fails(score):
    files = solvers(luck=1, heading=0, bumps=4, junctions_only=False, order=[0], tie_break="0")
    assert "4 times in a row" in find(score(files, None), "wall_follower.rule")["message"]


def test_standing_still_and_empty_classes_earn_nothing(score):
    code = """from maze import *
class EnchantedMaze(Maze):
    def dig(self, room, d): return room
class WallFollower(MazeSolver):
    def visit(self, room): return next((d for d in Direction if room.has_wall(d)), Direction.NORTH)
class ImprovedSolver(WallFollower): pass
"""
    assert set(scores(score({"a.py": code}, "s"), "before_gate").values()) == {0}


def test_going_ahead_before_left_is_named(score):
    order = "next(d for d in (self.heading, self.heading.left(), self.heading.right(), "
    order += "self.heading.inverse()) if not room.has_wall(d))"
    result = score(edited("wall_follower.py", "self.heading.left()", order), None)
    assert "left comes first" in find(result, "wall_follower.rule")["message"]


def test_a_shared_heading_costs_just_its_own_check(score):
    result = score(edited("wall_follower.py", "self.heading", "WallFollower.heading"), "s")
    assert scores(result) == FULL | {"wall_follower": 27}


def test_a_dig_that_relies_on_its_own_factory_is_right(score):
    code = """from maze import *
class EnchantedMaze(Maze):
    def __init__(self):
        self.known = {}
        super().__init__()
    def create_room(self, x, y):
        self.known[x, y] = EnchantedRoom(x, y)
        self.add_room(self.known[x, y])
        return self.known[x, y]
    def dig(self, room, d):
        at = room.x + d.dx, room.y + d.dy
        other = self.known.get(at) or self.create_room(*at)
        room.remove_wall(d), other.remove_wall(d.inverse())
        return other
"""
    assert score(solution() | {"enchanted_maze.py": code}, "s")["score"] == 100


@pytest.mark.slow
def test_learning_the_public_mazes_by_heart_scores_little(tmp_path):
    """The solver is a table of every public walk, and knows nothing else."""
    right, tables = check(SAMPLES / "textbook"), {}
    boards = make_plan(load_assignment(), None).boards
    for item in right["items"][2:]:
        table = tables[item["id"]] = {}
        for run in (run for one in item["checks"] for run in one["runs"]):
            board, seen = boards[run["case"]], 0
            column, row = board["start"]
            for way in run["walk"]:
                seen = hash((seen, int(board["rows"][row][column], 16)))
                table[seen] = "NESW".index(way)
                column, row = (
                    column + (way == "E") - (way == "W"),
                    row + (way == "S") - (way == "N"),
                )
    code = "from maze import *\n" + "".join(
        f"""class {name}(MazeSolver):
    seen, table = 0, {tables[item]}
    def visit(self, room):
        self.seen = hash((self.seen, sum(1 << d.value for d in Direction if not room.has_wall(d))))
        return Direction(self.table[self.seen])
"""
        for item, name in (("wall_follower", "WallFollower"), ("tremaux", "ImprovedSolver"))
    )
    work = write(tmp_path / "class/parrot", {"solvers.py": code})
    assert check(work)["score"] == 60
    assert grade(work.parent, tmp_path / "out")["parrot"]["score"] <= 3


@pytest.mark.slow
def test_a_random_solver_walks_example_3_alike_everywhere(tmp_path):
    work = write(tmp_path / "class/a", files_of(SAMPLES / "ties-at-random"))
    results = [grade(work.parent, tmp_path / seed, seed=seed)["a"] for seed in "xy"]
    assert (
        len({find(r, "tremaux.example3")["runs"][0]["walk"] for r in [*results, check(work)]}) == 1
    )


@pytest.mark.slow
@pytest.mark.parametrize("assignment", ["maze-pset", "path-lab"])
def test_every_mutant_loses_points_or_is_right(assignment):
    verdicts = trial(assignment)
    assert len(verdicts) > 50
    assert [name for name, verdict in verdicts.items() if verdict == "escaped"] == []
