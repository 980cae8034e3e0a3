"""The referee: tells the solver about one room, takes a direction, and keeps the true position."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple

from grader.api import (
    COMPASS,
    Failure,
    Maze,
    Student,
    encode_request,
    quote,
)
from grader.tasks.maze_pset.phrases import Phrases, advised, phrases
from grader.tasks.maze_pset.spots import START, Spot

Move = tuple[int, Spot, str, Spot]  # the step's number, from where, which way, to where


class Caps(NamedTuple):
    moves: int
    bumps: int  # in a row
    steps: int  # moves and bumps together
    stop_at_home: bool = False  # on the first return to the start


@dataclass(eq=False)
class Walk:
    maze: Maze
    ways: str = ""  # every step, bumps too
    moves: list[Move] = field(default_factory=list)
    end: str = ""  # exit, home, cap, bumps or fault
    failure: Failure | None = None
    printed: list[tuple[int, str]] = field(default_factory=list)

    def __hash__(self) -> int:
        return hash(self.ways)

    def __eq__(self, other: object) -> bool:
        """The same steps in the same maze, so that a verdict on one serves for the other."""
        return isinstance(other, Walk) and self.maze is other.maze and self.ways == other.ways

    @property
    def spot(self) -> Spot:
        """Where the solver is."""
        return self.moves[-1][3] if self.moves else START


@lru_cache(maxsize=1024)
def _requests(maze: Maze, solver: int) -> dict[Spot, bytes]:
    form = encode_request("visit", solver, "?").replace(b'"?"', b"%d,%d,%d")
    return {spot: form % (*spot, maze.doors(spot)) for spot in maze.rooms}


def _stepping(
    walk: Walk, student: Student, caps: Caps, solver: int, pauses: bool
) -> Iterator[bool]:
    """Fill in the walk, pausing after each step if asked to."""
    maze, moves, exchange = walk.maze, walk.moves, student.exchange
    requests, rooms = _requests(maze, solver), maze.rooms
    stop = START if caps.stop_at_home else maze.exit
    spot, bumps, most = START, 0, caps.moves
    ways: list[str] = []
    walk.end = "cap"
    try:
        for step in range(1, caps.steps + 1):
            way = exchange(requests[spot])
            if type(way) is not str or way not in COMPASS:
                raise _not_a_direction(way, phrases(student))
            ways.append(way)
            if near := rooms[spot].get(way):
                moves.append((step, spot, way, near))
                spot, bumps = near, 0
                if spot == stop:
                    walk.end = "home" if caps.stop_at_home else "exit"
                    break
                if len(moves) == most:
                    break
            elif (bumps := bumps + 1) > caps.bumps:
                walk.end = "bumps"
                break
            if pauses:
                yield True
    except Failure as failure:
        walk.end, walk.failure = "fault", advised(failure, phrases(student).solver_advice)
    finally:
        walk.ways = "".join(ways)


def walk_alone(student: Student, role: str, maze: Maze, caps: Caps, seed: int = 0) -> Walk:
    """Return a new solver's walk. Checks that ask for the same one share it."""
    key = role, maze, caps, seed
    walk: Walk | None = student.memo.get(key)
    if walk is None:
        student.start(role, seed)
        student.memo[key] = walk = Walk(maze)
        next(_stepping(walk, student, caps, 0, pauses=False), None)
        walk.printed = student.take_printed()
    return walk


def walk_in_pair(student: Student, role: str, maze: Maze, caps: Caps, lead: int) -> list[Walk]:
    """Return the walks of two solvers that take turns, the second made after `lead` steps."""
    student.start(role)
    student.ask("note_shared")
    walks = [Walk(maze), Walk(maze)]
    first, second = (_stepping(walk, student, caps, n, pauses=True) for n, walk in enumerate(walks))
    for _ in range(lead):
        next(first, False)
    going = True
    while going:
        going = False
        for walker in (second, first):
            if not (walks[0].failure or walks[1].failure):
                going |= next(walker, False)
    return walks


def _not_a_direction(answer: object, words: Phrases) -> Failure:
    text = quote(str(answer[0]), 100) if isinstance(answer, list) and answer else "something else"
    advice = "Return a Direction, such as Direction.NORTH."
    if text == words.nothing:
        advice = words.returned_nothing
    elif "Room(" in text:
        advice = "Return the Direction to go in, not a room."
    elif "Direction" in text:
        advice = "Return just one Direction, from the given package."
    return Failure(f"visit returned {text}. {advice}", "visit returns no Direction", fault=True)
