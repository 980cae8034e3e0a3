"""The package that you are given. Do not change it: grading uses a fresh copy."""

from __future__ import annotations

from abc import ABC, abstractmethod
from enum import Enum

from maze import examples

__all__ = ["Direction", "EnchantedRoom", "Maze", "MazeGame", "MazeSolver", "Room"]


class Direction(Enum):
    """A compass direction. North is y + 1 and east is x + 1."""

    NORTH = 0
    EAST = 1
    SOUTH = 2
    WEST = 3

    def __init__(self, index: int) -> None:
        self.dx = (0, 1, 0, -1)[index]
        self.dy = (1, 0, -1, 0)[index]

    def left(self) -> Direction:
        """Return the direction a quarter turn to the left."""
        return _CLOCKWISE[self._value_ - 1]

    def right(self) -> Direction:
        """Return the direction a quarter turn to the right."""
        return _CLOCKWISE[self._value_ - 3]

    def inverse(self) -> Direction:
        """Return the opposite direction."""
        return _CLOCKWISE[self._value_ - 2]

    def __hash__(self) -> int:
        # An Enum hashes by name, so the order of a set would vary between Python versions.
        return self._value_


_CLOCKWISE = tuple(Direction)


class Room:
    """A square room. It knows neither its neighbours nor whether it is the exit."""

    __slots__ = ("__weakref__", "_doors", "x", "y")  # no new attributes: marks go in the solver

    def __init__(self, x: int, y: int) -> None:
        self.x = x
        self.y = y
        self._doors = 0  # one bit for each direction

    def has_wall(self, direction: Direction) -> bool:
        """Return whether there is a wall on that side."""
        return not self._doors >> direction._value_ & 1

    def remove_wall(self, direction: Direction) -> None:
        """Remove this room's wall on that side. The neighbour keeps its own."""
        self._doors |= 1 << direction._value_

    def __hash__(self) -> int:
        return hash((self.x, self.y))

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.x}, {self.y})"


class EnchantedRoom(Room):
    """A room with a spell on it."""

    __slots__ = ()


class Maze:
    """A set of rooms, no two at the same coordinates. It starts with one, at (0, 0)."""

    def __init__(self) -> None:
        self._rooms: dict[tuple[int, int], Room] = {}
        self.exit: Room | None = None
        self.create_room(0, 0)

    @property
    def rooms(self) -> list[Room]:
        """All rooms, oldest first."""
        return list(self._rooms.values())

    def get_room(self, x: int, y: int) -> Room | None:
        """Return the room at (x, y), or None."""
        return self._rooms.get((x, y))

    def create_room(self, x: int, y: int) -> Room:
        """The factory method: build a room, add it to the maze and return it."""
        room = Room(x, y)
        self.add_room(room)
        return room

    def add_room(self, room: Room) -> None:
        """Put a room into the maze. Adding the same room twice is harmless."""
        if self._rooms.setdefault((room.x, room.y), room) is not room:
            raise ValueError(f"the maze already has another room at ({room.x}, {room.y})")

    def dig(self, room: Room, direction: Direction) -> Room:
        """Open the wall on that side of `room` and return the room behind it."""
        raise NotImplementedError("dig")

    def make_example1(self) -> None:
        """Turn a new maze into example 1."""
        self._build(examples.EXAMPLE1)

    def make_example2(self) -> None:
        """Turn a new maze into example 2."""
        self._build(examples.EXAMPLE2)

    def make_example3(self) -> None:
        """Turn a new maze into example 3."""
        self._build(examples.EXAMPLE3)

    def _build(self, drawing: str) -> None:
        lines = drawing.strip().splitlines()[::-1]
        for y in range(len(lines) // 2):
            for x in range(len(lines[0]) // 4):
                if (x, y) not in self._rooms:
                    self.create_room(x, y)
                room = self._require(x, y)
                row, column = 2 * y + 1, 4 * x + 2
                for direction in _CLOCKWISE:
                    if lines[row + direction.dy][column + 2 * direction.dx] == " ":
                        room.remove_wall(direction)
                if lines[row][column] == "E":
                    self.exit = room

    def _require(self, x: int, y: int) -> Room:
        room = self.get_room(x, y)
        if room is None:
            raise LookupError(f"the maze has no room at ({x}, {y}): create_room must add it")
        return room


class MazeSolver(ABC):
    """Walks a maze one room at a time. It is built with no arguments."""

    @abstractmethod
    def visit(self, room: Room) -> Direction:
        """Return the direction in which to leave `room`."""


class MazeGame:
    """One solver's walk through one maze, from (0, 0)."""

    def __init__(self, maze: Maze, solver: MazeSolver) -> None:
        self.maze = maze
        self.solver = solver
        self.steps = 0
        self.current_room = maze._require(0, 0)

    def step(self) -> bool:
        """Ask the solver once and return whether the exit is reached. A bump costs a step."""
        room = self.current_room
        if room is not self.maze.exit:
            direction = self.solver.visit(room)
            if not isinstance(direction, Direction):
                raise TypeError(f"visit must return a Direction, not {direction!r}")
            self.steps += 1
            if not room.has_wall(direction):
                self.current_room = self.maze._require(room.x + direction.dx, room.y + direction.dy)
        return self.current_room is self.maze.exit
