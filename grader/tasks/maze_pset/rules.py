"""The algorithms as judges. Each is a pure function of a walk, and ignores bumps."""

from collections.abc import Callable, Iterable
from functools import lru_cache
from typing import NamedTuple

from grader.api import (
    COMPASS,
    Maze,
)
from grader.tasks.maze_pset.spots import Spot
from grader.tasks.maze_pset.walking import Walk

TURNS = ("left", "ahead", "right", "back")
NO_TURNING_BACK = "no turning back at a marked junction"

Marks = dict[Spot, dict[str, int]]  # both ends of a passage hold its count


class Breach(NamedTuple):
    step: int
    message: str
    mistake: str
    expected: str = ""  # the letters of the ways that were right


Rule = Callable[[Walk], Breach | None]  # returns the first wrong move


@lru_cache(maxsize=1024)
def first_breach(rule: Rule, walk: Walk) -> Breach | None:
    """Judge a walk once, however many checks share it and however many students make it."""
    return rule(walk)


def left_hand(walk: Walk, mirrored: bool = False) -> Breach | None:
    """After the first move: left if open, else ahead, else right, else back."""
    rooms, heading = walk.maze.rooms, None
    for step, spot, way, _ in walk.moves:
        if heading:
            doors, order = rooms[spot], COMPASS[heading].left_first
            for right_way in order[2::-1] + order[3] if mirrored else order:
                if right_way in doors:
                    break
            if way != right_way:
                return Breach(
                    step,
                    f"At step {step}, in {spot} and heading {COMPASS[heading].name}, you went "
                    f"{TURNS[order.index(way)]} ({COMPASS[way].name}). The rule says "
                    f"{TURNS[order.index(right_way)]} ({COMPASS[right_way].name}).",
                    "the left-hand rule broken",
                    right_way,
                )
        heading = way
    return None


def at_most_twice(walk: Walk) -> Breach | None:
    """No passage is walked a third time."""
    marks = no_marks(walk.maze)
    for step, spot, way, near in walk.moves:
        if add_mark(marks, spot, way, near) > 2:
            return Breach(
                step,
                f"At step {step} you walked the passage from {spot} to {near} a third time.",
                "a passage walked three times",
            )
    return None


def tremaux(walk: Walk, turn_back: bool = True) -> Breach | None:
    """Turn back where a new passage reaches a marked junction; else take the fewest marks."""
    marks = no_marks(walk.maze)
    back = None
    for step, spot, way, near in walk.moves:
        here = marks[spot]
        if turn_back and must_turn_back(here, back):
            if way != back:
                return Breach(
                    step,
                    f"At step {step} you were in {spot}, a marked junction that you had reached "
                    f"by a new passage, and went on ({COMPASS[way].name}). "
                    "The rule says to turn back.",
                    NO_TURNING_BACK,
                    str(back),
                )
        elif here[way] > min(here.values()):
            fewest = fewest_marks(here)
            return Breach(
                step,
                f"At step {step}, in {spot}, you went {COMPASS[way].name}, by a passage with "
                f"{_marks(here[way])}, although {_either(fewest)} had {_marks(here[fewest[0]])}.",
                "a passage taken that has more marks than another",
                "".join(fewest),
            )
        add_mark(marks, spot, way, near)
        back = COMPASS[way].back
    return None


def must_turn_back(here: dict[str, int], back: str | None) -> bool:
    """Return whether a new passage has led to a room with other marks."""
    return back is not None and here[back] == 1 and sum(here.values()) > 1


def fewest_marks(here: dict[str, int]) -> list[str]:
    """Return the doors with the fewest marks."""
    least = min(here.values())
    return [door for door, count in here.items() if count == least]


def no_marks(maze: Maze) -> Marks:
    """Return a count of 0 for each door of each room."""
    return {spot: dict.fromkeys(doors, 0) for spot, doors in maze.rooms.items()}


def add_mark(marks: Marks, spot: Spot, way: str, near: Spot) -> int:
    """Mark a passage, and return how many marks it now has."""
    count = marks[spot][way] = marks[near][COMPASS[way].back] = marks[spot][way] + 1
    return count


def _marks(count: int) -> str:
    return {0: "none", 1: "one mark", 2: "two marks"}.get(count, f"{count} marks")


def _either(ways: Iterable[str]) -> str:
    *others, last = (COMPASS[way].name for way in ways)
    return f"{', '.join(others)} and {last}" if others else last


ALGORITHMS: dict[str, Rule] = {"left-hand": left_hand, "tremaux": tremaux}
