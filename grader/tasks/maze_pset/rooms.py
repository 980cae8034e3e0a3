"""What the driver reports of the rooms in a student's maze."""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from pathlib import Path
from typing import ClassVar, NamedTuple

from grader.api import (
    Board,
    CheckKind,
    Failure,
    Maze,
    Student,
    Trace,
    quote,
)
from grader.tasks.maze_pset.phrases import advised, phrases
from grader.tasks.maze_pset.spots import Spot

_SHAPE = ({int, str}, [int])
_FARTHEST_DRAWN = 30


class PsetCheck(CheckKind):
    driver = Path(__file__).with_name("driver.py")
    other_drivers: ClassVar = {"java": Path(__file__).with_name("GradingDriver.java")}


class RoomState(NamedTuple):
    spot: Spot
    doors: int
    enchanted: bool
    in_maze: bool
    from_factory: bool
    listed_twice: bool  # which only Java's list of rooms allows


@lru_cache(maxsize=4096)
def _state(x: int, y: int, bits: int) -> RoomState:
    return RoomState((x, y), bits & 15, *(bool(bits & bit) for bit in (16, 32, 64, 128)))


class Scene(NamedTuple):
    """The maze after a call. A room keeps its number from scene to scene."""

    result: int | str  # the number of the room returned, or whatever else it was
    rooms: list[RoomState]

    def number_at(self, spot: Spot) -> int | None:
        """Return the number of the room that the maze has there."""
        found = (n for n, room in enumerate(self.rooms) if room.spot == spot and room.in_maze)
        return next(found, None)

    def returned(self, call: str) -> int:
        """Return the number of the room that the call returned, which must be one."""
        if isinstance(self.result, str):
            advice = " Is `return` missing?" if self.result == "None" else ""
            message = f"{call} returned {quote(self.result)}, not a room.{advice}"
            raise Failure(message, "no room returned")
        return self.result

    def board(
        self, exit: Spot | None = None, came: Sequence[Spot] = (), expected: Sequence[Spot] = ()
    ) -> Board:
        """Return a picture of the rooms that are in the maze, with what came and was expected."""
        drawn = {room.spot: room for room in self.rooms if room.in_maze and _is_near(room.spot)}
        return Maze.board_of(
            {spot: room.doors for spot, room in drawn.items()},
            exit if exit in drawn else None,
            [spot for spot, room in drawn.items() if room.enchanted],
            list(filter(_is_near, came)),
            list(filter(_is_near, expected)),
        )


def _is_near(spot: Spot) -> bool:
    return max(map(abs, spot)) <= _FARTHEST_DRAWN


def observe(student: Student, trace: Trace, operation: str, *arguments: object) -> Scene:
    """Make a call in the student's maze, and return what came of it."""
    try:
        result, numbers = student.ask(operation, *arguments, expect=_SHAPE)
    except Failure as failure:
        raise advised(failure, phrases(student).maze_advice) from None
    finally:
        trace.printed += student.take_printed()
    rooms = list(map(_state, numbers[::3], numbers[1::3], numbers[2::3]))
    if isinstance(result, int) and not 0 <= result < len(rooms):
        result = "something else"
    return Scene(result, rooms)


def ready_rooms(doors: Mapping[Spot, int]) -> list[tuple[int, int, int]]:
    """Return rooms as the driver takes them."""
    return [(x, y, bits) for (x, y), bits in doors.items()]
