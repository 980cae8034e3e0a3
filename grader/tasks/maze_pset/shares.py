"""The share of situations that a solver handles rightly, beyond what guessing would."""

from collections import defaultdict
from itertools import pairwise, product
from math import sqrt

from grader.api import COMPASS, Dice, Maze, Student
from grader.tasks.maze_pset.rules import add_mark, fewest_marks, must_turn_back, no_marks
from grader.tasks.maze_pset.walking import Caps, walk_alone

_TRIES = 3  # of each situation, all of which must go right, so that luck seldom does
_MOST_STOPPED = 4  # runs that had to be ended, each of which takes time
_TREMAUX_MAZES = 12


def share_of(algorithm: str, student: Student, role: str, seed: str | None) -> float:
    """Return the solver's share, from 0 to 1. It is worked out once for all checks."""
    key = "share", algorithm, role, seed
    if key not in student.memo:
        measure = _left_hand_share if algorithm == "left-hand" else _tremaux_share
        student.memo[key] = measure(student, role, Dice(f"{seed}/situations"))
    share: float = student.memo[key]
    return share


def _left_hand_share(student: Student, role: str, dice: Dice) -> float:
    """Lead the solver down a corridor into each sort of room, from each side: 32 situations."""
    choices: list[tuple[bool, float]] = []  # whether it chose rightly, and the chance of that
    forced: list[bool] = []  # where there is at most one way on
    stopped = 0
    for heading, sides in product(COMPASS, product((False, True), repeat=3)):
        onward = [
            way for way, open in zip(COMPASS[heading].left_first, sides, strict=False) if open
        ]
        went = []
        for attempt in range(_TRIES):
            length = 1 + dice.below(3)
            corridor = [
                (at * COMPASS[heading].dx, at * COMPASS[heading].dy) for at in range(length + 1)
            ]
            branches = [(corridor[-1], COMPASS[way].beside(corridor[-1])) for way in onward]
            maze = Maze.build([], [*pairwise(corridor), *branches])
            walk = walk_alone(student, role, maze, Caps(length + 1, 3, 4 * length + 4), attempt)
            went.append(
                [way for _, _, way, _ in walk.moves]
                == [heading] * length + [*onward, COMPASS[heading].back][:1]
            )
            stopped += bool(walk.failure and walk.failure.fatal)
            if not went[-1]:
                break
        if stopped > _MOST_STOPPED:
            return 0
        if len(onward) > 1:
            choices.append((all(went), 1 / len(onward)))
        else:
            forced.append(all(went))
    return _beyond_chance(choices, margin=0) * sum(forced) / len(forced)


def _tremaux_share(student: Student, role: str, dice: Dice) -> float:
    """Judge each move in mazes full of loops. Turning back and reading marks count equally."""
    moves: dict[str, list[tuple[bool, float]]] = defaultdict(list)
    stopped = 0
    # The seed moves the mazes and no more, so that it does not change an honest solver's share.
    layouts, tail = Dice("loops"), 1 + dice.below(6)
    for _ in range(_TREMAUX_MAZES):
        maze = _loops(layouts, tail)
        most = 2 * maze.passages
        walk = walk_alone(student, role, maze, Caps(most, 3, 4 * most, stop_at_home=True))
        if (stopped := stopped + bool(walk.failure and walk.failure.fatal)) > _MOST_STOPPED:
            return 0
        marks, back = no_marks(maze), None
        for _, spot, way, near in walk.moves:
            here = marks[spot]
            allowed = fewest_marks(here)
            onward = [door for door in here if door != back]
            if spot[1] < tail:
                pass  # the way in, whose length varies
            elif must_turn_back(here, back):
                moves["turn back"].append((way == back, 1 / len(here)))
            elif set(onward) <= set(allowed):
                moves["plain"].append((way in allowed, 0))
            else:
                moves["marks"].append((way in allowed, len(set(allowed) - {back}) / len(onward)))
            if add_mark(marks, spot, way, near) > 2:
                break  # from here on the marks mean nothing
            back = COMPASS[way].back
        # To come home with passages unwalked is to have passed them by.
        missed = (
            sum(
                not count
                for spot in maze.distances
                if spot[1] >= tail
                for count in marks[spot].values()
            )
            // 2
        )
        moves["marks"] += [(False, 0.5)] * (missed if walk.end == "home" else min(missed, 1))
    read = sum(_beyond_chance(moves[sort], margin=2) for sort in ("turn back", "marks")) / 2
    return read * _beyond_chance(moves["plain"], margin=0)


def _loops(dice: Dice, tail: int) -> Maze:
    """Return a hall of 4 by 3 with a few walls and no exit, at the end of a corridor."""
    spots = list(product(range(4), range(tail, tail + 3)))
    passages = [
        (a, b) for a in spots for b in spots if (b[0] - a[0], b[1] - a[1]) in ((0, 1), (1, 0))
    ]
    corridor = pairwise((0, y) for y in range(tail + 1))
    return Maze.build([], [*corridor, *(p for p in passages if p[0][1] == tail or dice.below(4))])


def _beyond_chance(moves: list[tuple[bool, float]], margin: float) -> float:
    """Return 0 for what guessing gets, with so many standard deviations to spare, and 1 for all."""
    chances = [chance for _, chance in moves]
    luck = sum(chances) + margin * sqrt(sum(chance * (1 - chance) for chance in chances))
    right = sum(right for right, _ in moves)
    return (right - luck) / (len(moves) - luck) if right > luck else 0
