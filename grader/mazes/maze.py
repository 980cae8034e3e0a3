"""A maze, and the facts about it that judging needs."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

from grader.core.results import Board

Spot = tuple[int, int]  # x to the east and y to the north of the start
Passage = tuple[Spot, Spot]

START = (0, 0)
MAX_ROOMS = 20_000
MAX_AREA = 100_000  # of the rectangle round a maze
COMPASS = "NESW"
NAMES = {"N": "north", "E": "east", "S": "south", "W": "west"}
STEP = {"N": (0, 1), "E": (1, 0), "S": (0, -1), "W": (-1, 0)}
BIT = {"N": 1, "E": 2, "S": 4, "W": 8}
BACK = {"N": "S", "E": "W", "S": "N", "W": "E"}
LEFT_FIRST = {"N": "WNES", "E": "NESW", "S": "ESWN", "W": "SWNE"}  # left, ahead, right, back
RIGHT_FIRST = {"N": "ENWS", "E": "SENW", "S": "WSEN", "W": "NWSE"}
_TOWARDS = {step: way for way, step in STEP.items()}


def beside(spot: Spot, way: str) -> Spot:
    """Return the next spot in a direction."""
    dx, dy = STEP[way]
    return spot[0] + dx, spot[1] + dy


@dataclass(frozen=True, eq=False)
class Maze:
    rooms: dict[Spot, dict[str, Spot]]  # each room's doors, in compass order, and where they lead
    exit: Spot | None
    tiles: tuple[str, ...] | None = None  # if it was written as a grid of tiles: # . S E

    @classmethod
    def build(
        cls,
        rooms: Iterable[Spot],
        passages: Iterable[Passage],
        start: Spot = START,
        exit: Spot | None = None,
    ) -> Maze:
        """Return the maze, moved so that it starts at (0, 0)."""

        left, down = start
        ways: dict[Spot, dict[str, Spot]] = {(x - left, y - down): {} for x, y in rooms}
        for (ax, ay), (bx, by) in passages:
            a, b = (ax - left, ay - down), (bx - left, by - down)
            way = _TOWARDS[bx - ax, by - ay]
            ways.setdefault(a, {})[way] = b
            ways.setdefault(b, {})[BACK[way]] = a
        doors = {
            spot: {way: ways[spot][way] for way in COMPASS if way in ways[spot]}
            for spot in sorted(ways)
        }
        return cls(doors, exit and (exit[0] - left, exit[1] - down))

    @cached_property
    def distances(self) -> dict[Spot, int]:
        """How far each room that can be reached is from the start, nearest first."""
        distances, waiting = {START: 0}, [START]
        for spot in waiting:
            for near in self.rooms[spot].values():
                if near not in distances:
                    distances[near] = distances[spot] + 1
                    waiting.append(near)
        return distances

    @cached_property
    def passages(self) -> int:
        """The number of passages that can be reached."""
        return sum(len(self.rooms[spot]) for spot in self.distances) // 2

    @property
    def solvable(self) -> bool:
        return self.exit in self.distances

    @property
    def has_loops(self) -> bool:
        return self.passages >= len(self.distances)

    def doors(self, spot: Spot) -> int:
        """Return a room's doors as bits."""
        return sum(map(BIT.__getitem__, self.rooms[spot]))

    def circuit(self, first: str) -> list[Spot]:
        """Return the rooms that a left hand passes after this first move, until it repeats."""
        spot, way, passed = START, first, []
        while True:
            spot = self.rooms[spot][way]
            passed.append(spot)
            way = next(turn for turn in LEFT_FIRST[way] if turn in self.rooms[spot])
            if (spot, way) == (START, first):
                return passed

    @cached_property
    def board(self) -> Board:
        """The maze as reports show it."""
        return room_board({spot: self.doors(spot) for spot in self.rooms}, self.exit)


def room_board(doors: dict[Spot, int], exit: Spot | None, enchanted: Iterable[Spot] = ()) -> Board:
    """Return the board of any rooms, even ones whose walls do not agree."""
    xs, ys = zip(START, *doors, strict=True)
    west, north = min(xs), max(ys)

    def place(spot: Spot) -> list[int]:
        return [spot[0] - west, north - spot[1]]

    return {
        "style": "walls",
        "rows": [
            "".join(
                f"{doors[x, y]:x}" if (x, y) in doors else "." for x in range(west, max(xs) + 1)
            )
            for y in range(north, min(ys) - 1, -1)
        ],
        "start": place(START),
        "exit": exit and place(exit),
        "enchanted": [place(spot) for spot in enchanted],
        "marked": [],
    }
