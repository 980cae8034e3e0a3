"""The given package, and the step counts that are known to be right."""

import runpy
import sys

import pytest
from support import ROOT, SAMPLES, check, find, in_visit, scores, write

sys.path.insert(0, str(ROOT / "reference/maze-pset/given"))
from maze import Direction, Maze, MazeGame, Room

N, E, S, W = Direction


def example(number):
    maze = Maze()
    getattr(maze, f"make_example{number}")()
    return maze


@pytest.mark.parametrize(("number", "passages"), [(1, 9), (2, 35), (3, 178)])
def test_the_examples_have_their_passages(number, passages):
    doors = sum(not room.has_wall(d) for room in example(number).rooms for d in Direction)
    assert doors == 2 * passages


@pytest.mark.parametrize(
    ("file", "name", "counts"),
    [
        ("textbook/wall_follower.py", "WallFollower", [6, None, None]),
        ("textbook/improved_solver.py", "ImprovedSolver", [6, 37, 109]),
        ("ties-left-first/improved_solver.py", "ImprovedSolver", [6, 47, 257]),
    ],
)
def test_steps_in_the_given_game(file, name, counts):
    solver = runpy.run_path(str(SAMPLES / file))[name]
    games = [MazeGame(example(number), solver()) for number in (1, 2, 3)]
    assert [
        game.steps if any(game.step() for _ in range(2000)) else None for game in games
    ] == counts


@pytest.mark.parametrize(
    ("sample", "counts"), [("textbook", [6, 37, 109]), ("ties-left-first", [6, 47, 257])]
)
def test_the_referee_counts_the_same_steps(sample, counts):
    result = check(SAMPLES / sample)
    runs = find(result, "tremaux.examples")["runs"] + find(result, "tremaux.example3")["runs"]
    assert [run["steps"] for run in runs] == counts
    assert find(result, "wall_follower.loops")["runs"][0]["steps"] == 6


@pytest.mark.parametrize(("steps", "points"), [(250, 30), (251, 0)])
def test_the_gate_is_exactly_at_250(tmp_path, steps, points):
    # The textbook walk, padded with bumps. Only example 3 has so many sorts of room up to y = 9.
    dawdle = f"""
self.seen = getattr(self, "seen", []) + [sum(room.has_wall(d) << d.value for d in Direction)]
if room.y == 9 and len(self.marks) < 120 and len({{*self.seen}}) > 9:
    self.bumps = getattr(self, "bumps", 0) + 1
    walls = [d for d in Direction if room.has_wall(d)]
    if not walls:
        self.bumps -= 1
    elif self.bumps <= {steps - 109}:
        return walls[0]"""
    result = check(write(tmp_path, in_visit(dawdle, "improved_solver.py")))
    assert find(result, "tremaux.example3")["steps"] == steps
    assert scores(result)["tremaux"] == points
    assert scores(result, "before_gate")["tremaux"] == 30


def test_directions():
    assert [(d.dx, d.dy) for d in Direction] == [(0, 1), (1, 0), (0, -1), (-1, 0)]
    assert [(d.left(), d.right(), d.inverse()) for d in (N, W)] == [(W, E, S), (S, N, E)]
    assert [hash(d) for d in Direction] == [0, 1, 2, 3]


def test_rooms_hash_by_place_compare_by_identity_and_take_no_marks():
    assert hash(Room(1, 2)) == hash(Room(1, 2))
    assert Room(1, 2) != Room(1, 2)
    with pytest.raises(AttributeError):
        Room(0, 0).marks = 1


def test_a_place_holds_one_room():
    maze = Maze()
    maze.add_room(maze.get_room(0, 0))
    assert len(maze.rooms) == 1
    with pytest.raises(ValueError, match="already has"):
        maze.add_room(Room(0, 0))
