"""Correct walks, simulated, so that `verify` can test caps without a model solution."""

from collections.abc import Callable, Iterator
from itertools import permutations

from grader.api import (
    COMPASS,
    Dice,
    Maze,
)
from grader.tasks.maze_pset.rules import TURNS, add_mark, fewest_marks, must_turn_back, no_marks
from grader.tasks.maze_pset.spots import START

TieBreak = Callable[[list[str], str], str]  # of the tied doors and the heading


def tremaux_moves(maze: Maze, tie_break: TieBreak, junctions_only: bool = False) -> int:
    """Return how many moves Trémaux's rule takes to the exit, or with none back to the start."""
    marks = no_marks(maze)
    spot, back, moves = START, None, 0
    while moves < 100 * maze.passages:
        doors = maze.rooms[spot]
        here = marks[spot]
        if junctions_only and back and len(doors) == 2:
            way = next(door for door in doors if door != back)
        elif back and must_turn_back(here, back):
            way = back
        else:
            way = tie_break(fewest_marks(here), COMPASS[back].back if back else "N")
        add_mark(marks, spot, way, doors[way])
        spot, back, moves = doors[way], COMPASS[way].back, moves + 1
        if spot == (maze.exit if maze.solvable else START):
            break
    return moves


def compass_orders() -> Iterator[tuple[str, TieBreak]]:
    """Yield each fixed order of the compass, with its name."""
    for order in permutations(COMPASS):

        def first(tied: list[str], heading: str, order: tuple[str, ...] = order) -> str:
            return min(tied, key=order.index)

        yield "".join(order), first


def turning_orders() -> Iterator[tuple[str, TieBreak]]:
    """Yield each order of left, ahead and right, with its name. The first heading is north."""
    for order in permutations(range(3)):

        def first(tied: list[str], heading: str, order: tuple[int, ...] = order) -> str:
            return min(
                tied, key=lambda way: (*order, 3).index(COMPASS[heading].left_first.index(way))
            )

        yield "-".join(TURNS[turn] for turn in order), first


def random_runs(maze: Maze, count: int, junctions_only: bool = False) -> list[int]:
    """Return the moves of that many correct solvers that break ties at random."""
    dice = Dice("fairness")
    return [
        tremaux_moves(maze, lambda tied, _: dice.choice(tied), junctions_only) for _ in range(count)
    ]


def start_is_ambiguous(maze: Maze) -> bool:
    """Return whether a right solver may take the start for a corridor, and walk otherwise."""
    return len(maze.rooms[START]) == 2 and maze.has_loops


def most_moves(maze: Maze, algorithm: str) -> int:
    """Return the most moves that a correct solver can need.

    Both algorithms walk a passage at most once in each direction. The exception, which is
    sampled, is a solver that marks only junctions, from a start with two doors.
    """
    bound = 2 * maze.passages
    if algorithm == "tremaux" and start_is_ambiguous(maze):
        return max(bound, *random_runs(maze, 1000 if bound < 400 else 50, junctions_only=True))
    return bound
