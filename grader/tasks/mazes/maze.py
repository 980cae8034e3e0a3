"""A maze, and the facts about it that judging needs."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

from grader.model.compass import COMPASS
from grader.model.node import Node
from grader.model.results import Board

Spot = tuple[int, int]  # x to the east and y to the north of the start
Passage = tuple[Spot, Spot]

START = (0, 0)
MAX_ROOMS = 20_000
MAX_AREA = 100_000  # of the rectangle round a maze
_TOWARDS = {(way.dx, way.dy): letter for letter, way in COMPASS.items()}


def require_within_limits(source: Node, rooms: int, area: int = 0) -> None:
    """Refuse a maze that is too large."""
    if rooms > MAX_ROOMS or area > MAX_AREA:
        raise source.error(
            f"the maze is past the limit of {MAX_ROOMS:,} rooms within {MAX_AREA:,} squares. "
            "Make it smaller."
        )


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
            ways.setdefault(b, {})[COMPASS[way].back] = a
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
        return sum(COMPASS[way].bit for way in self.rooms[spot])

    def circuit(self, first: str) -> list[Spot]:
        """Return the rooms that a left hand passes after this first move, until it repeats."""
        spot, way, passed = START, first, []
        while True:
            spot = self.rooms[spot][way]
            passed.append(spot)
            way = next(turn for turn in COMPASS[way].left_first if turn in self.rooms[spot])
            if (spot, way) == (START, first):
                return passed

    @cached_property
    def board(self) -> Board:
        """The maze as reports show it."""
        return self.board_of({spot: self.doors(spot) for spot in self.rooms}, self.exit)

    def as_tiles(self) -> tuple[str, ...]:
        """Return the maze as rows of # . S E. Each inner wall becomes a tile."""
        if self.tiles:
            return self.tiles
        floor = {(2 * x, 2 * y): "." for x, y in self.rooms}
        for (x, y), doors in self.rooms.items():
            floor |= {(x + nx, y + ny): "." for nx, ny in doors.values()}
        floor[0, 0] = "S"
        if self.exit:
            floor[2 * self.exit[0], 2 * self.exit[1]] = "E"
        xs, ys = zip(*floor, strict=True)
        columns = range(min(xs), max(xs) + 1)
        return tuple(
            "".join(floor.get((x, y), "#") for x in columns)
            for y in range(max(ys), min(ys) - 1, -1)
        )

    @staticmethod
    def board_of(
        doors: dict[Spot, int],
        exit: Spot | None,
        enchanted: Iterable[Spot] = (),
        marked: Sequence[Spot] = (),
        expected: Sequence[Spot] = (),
    ) -> Board:
        """Return the board of any rooms, even ones whose walls do not agree."""
        xs, ys = zip(START, *doors, *marked, *expected, strict=True)
        west, north = min(xs), max(ys)

        def place(spot: Spot) -> list[int]:
            return [spot[0] - west, north - spot[1]]

        board: Board = {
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
            "marked": [place(spot) for spot in marked],
        }
        if expected:
            board["expected"] = [place(spot) for spot in expected]
        return board
