"""Runs in the student's process: makes the calls, and describes what came of them."""

from __future__ import annotations

import random
import re
from collections import Counter
from collections.abc import Iterator, Sized
from types import FunctionType, ModuleType
from typing import Any

from maze import Direction, EnchantedRoom, Maze, MazeGame, Room

Program = Any  # the plugin page lists its members

_MOST_STEPS_AT_TOP = 20_000
_WAYS = dict(zip("NESW", Direction, strict=True))
_LETTERS = {id(direction): letter for letter, direction in _WAYS.items()}

solvers: list[Any] = []
rooms: dict[tuple[int, int], Room] = {}
seen: list[Any] = []  # a room is described by its place in this list
from_factory: list[Room] = []
at_start: dict[tuple[str, str, str], object] = {}
maze: Any = None
steps_at_top = 0


def prepare(program: Program) -> None:
    """Stop a game in top-level code that does not end, as one on example 2 may not."""
    step = MazeGame.step

    def guarded_step(game: MazeGame) -> bool:
        global steps_at_top
        steps_at_top += program.loading
        if program.loading and steps_at_top > _MOST_STEPS_AT_TOP:
            program.stop("stray", "plays a game that does not end when the file is imported")
        return step(game)

    MazeGame.step = guarded_step  # type: ignore[method-assign,assignment]


def begin(program: Program) -> None:
    """Forget the last run."""
    global steps_at_top
    steps_at_top = 0
    solvers.clear()
    rooms.clear()


def note_shared(program: Program) -> None:
    """Note the state that solvers could share, before any is made."""
    at_start.clear()
    for sort, name, value, module, _ in _shared_values(program):
        at_start[module.__file__, sort, name] = _shown(value)


def used_random(program: Program) -> bool:
    """Return whether anything has been drawn since a run with the seed 0 began."""
    return random.getstate() != random.Random(0).getstate()


def visit(program: Program, solver: int, x: int, y: int, doors: int) -> object:
    """Return the solver's direction as a letter, or else `[what it returned]`."""
    if solver == len(solvers):
        solvers.append(program.target())
    room = rooms.get((x, y))
    if room is None:
        room = rooms[x, y] = Room(x, y)
        room._doors = doors
    answer = solvers[solver].visit(room)
    return _LETTERS.get(id(answer)) or [repr(answer)[:100]]


def shared_state(program: Program) -> object:
    """Return what has changed since `note_shared`: its sort, name, file and line."""
    for sort, name, value, module, opening in _shared_values(program):
        if _shown(value) != at_start.get((module.__file__, sort, name)):
            lines = program.source(module.__file__).split("\n")
            written = (n for n, line in enumerate(lines, 1) if re.match(opening, line))
            return sort, name, module.__file__, next(written, 0)
    return None


def _shared_values(program: Program) -> Iterator[tuple[str, str, object, Any, str]]:
    """Yield each default argument, class attribute and global, with how its line starts."""
    for module in (module for module in program.modules if hasattr(module, "__file__")):
        own = (v for v in vars(module).values() if getattr(v, "__module__", "") == module.__name__)
        for owner in (value for value in own if isinstance(value, type)):
            for name, value in vars(owner).items():
                if isinstance(value, FunctionType):
                    names = value.__code__.co_varnames[: value.__code__.co_argcount]
                    for taken, default in zip(
                        names[::-1], (value.__defaults__ or ())[::-1], strict=False
                    ):
                        yield "default", taken, default, module, rf"\s*def {name}\(.*\b{taken}\b"
                elif name[:2] != "__" and name != "_abc_impl":
                    yield "class", name, value, module, rf"\s+({owner.__name__}\.)?{name}\b.*="
        for name, value in vars(module).items():
            if name[:2] != "__" and not callable(value):
                yield "global", name, value, module, rf"{name}\b.*="


def _shown(value: object) -> object:
    """Return enough of a value to see that it has changed."""
    if hasattr(value, "__dict__") and not isinstance(value, Direction | ModuleType | Counter):
        return [len(part) if isinstance(part, Sized) else id(part) for part in vars(value).values()]
    return id(value), len(value) if isinstance(value, Sized) else 0


class _FactoryRoom(EnchantedRoom):
    __slots__ = ()

    def __repr__(self) -> str:
        return f"EnchantedRoom({self.x}, {self.y})"


def new_maze(
    program: Program, factory: str, ready: list[tuple[int, int, int]], adds: bool
) -> object:
    """Build the student's maze, with these rooms.

    `factory` is "theirs", "ours" in a subclass, or "both": theirs, watched by that subclass.
    In Python it always adds its room.
    """
    global maze

    def create_room(self: Maze, x: int, y: int) -> Room:
        room = program.target.create_room(self, x, y) if factory == "both" else _FactoryRoom(x, y)
        self.add_room(room)
        from_factory.append(room)
        return room

    seen.clear()
    from_factory.clear()
    kind = program.target
    maze = (kind if factory == "theirs" else type("Sub", (kind,), {"create_room": create_room}))()
    for x, y, doors in ready:
        (maze.get_room(x, y) or maze.create_room(x, y))._doors = doors
    return _describe(None)


def call(program: Program, method: str, arguments: list[int]) -> object:
    return _describe(getattr(maze, method)(*arguments))


def dig(program: Program, room: int, way: str) -> object:
    return _describe(maze.dig(seen[room], _WAYS[way]))


def _describe(result: object) -> object:
    """Return the result, as a room's number or else as text, and the state of every room."""
    numbers = {id(room): number for number, room in enumerate(seen)}
    for room in (*maze.rooms, *from_factory, result):
        if issubclass(type(room), Room) and id(room) not in numbers:
            numbers[id(room)] = len(seen)
            seen.append(room)
    made = set(map(id, from_factory))
    states: list[int] = []  # three numbers a room: flat, because this is sent after every dig
    for room in seen:
        if not (type(room.x) is type(room.y) is int):
            raise TypeError(f"a room's coordinates must be of type int: {room!r}")
        enchanted = issubclass(type(room), EnchantedRoom)
        in_maze = maze.get_room(room.x, room.y) is room
        bits = room._doors & 15 | enchanted << 4 | in_maze << 5 | (id(room) in made) << 6
        states += room.x, room.y, bits
    return numbers[id(result)] if id(result) in numbers else repr(result)[:100], states
