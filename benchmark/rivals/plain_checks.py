"""The checks of maze-pset as one would write them for a grader with no isolation.

They read the same cases, apply the same rules and share walks in the same way. They import
nothing from the grader, so that its start-up is not charged to a rival.
"""

import json
import os
import random
from collections import Counter
from functools import cache
from importlib import import_module
from typing import Any

from maze import Direction, EnchantedRoom, Maze, MazeGame, Room

WAYS = dict(zip("NESW", Direction, strict=True))
FILES = {
    "EnchantedMaze": "enchanted_maze",
    "WallFollower": "wall_follower",
    "ImprovedSolver": "improved_solver",
}
with open(os.environ["CASES"]) as file:
    MAZES, CHECKS = json.load(file)

Moves = list[tuple[Room, Direction, Room]]


def student(name: str) -> Any:
    return getattr(import_module(FILES[name]), name)


def build(name: str) -> Maze:
    maze = Maze()
    for x, y, doors in MAZES[name]["rooms"]:
        room = maze.get_room(x, y) or maze.create_room(x, y)
        for way in doors:
            room.remove_wall(WAYS[way])
    maze.exit = MAZES[name]["exit"] and maze.get_room(*MAZES[name]["exit"])
    return maze


def stepping(maze: Maze, role: str, caps: tuple[int, int, bool], moves: Moves) -> Any:
    most, most_bumps, home = caps
    game, bumps = MazeGame(maze, student(role)()), 0
    start = game.current_room
    while len(moves) < most and bumps <= most_bumps:
        room = game.current_room
        arrived = game.step()
        near = game.current_room
        bumps = bumps + 1 if near is room else 0
        if not bumps:
            moves.append((room, STEPS[near.x - room.x, near.y - room.y], near))
            if arrived or (home and near is start):
                return
        yield True


STEPS = {(way.dx, way.dy): way for way in Direction}


@cache
def walk(role: str, name: str, caps: tuple[int, int, bool]) -> tuple[Maze, Moves]:
    random.seed(0)
    maze = build(name)
    moves: Moves = []
    for _ in stepping(maze, role, caps, moves):
        pass
    return maze, moves


def keeps_rule(algorithm: str, moves: Moves) -> bool:
    marks: Counter[tuple[Room, Direction]] = Counter()
    heading = None
    for room, way, near in moves:
        if algorithm == "left-hand":
            if heading:
                turns = heading.left(), heading, heading.right(), heading.inverse()
                if way is not next(turn for turn in turns if not room.has_wall(turn)):
                    return False
        else:
            here = {door: marks[room, door] for door in WAYS.values() if not room.has_wall(door)}
            if heading and here[heading.inverse()] == 1 and sum(here.values()) > 1:
                if way is not heading.inverse():
                    return False
            elif here[way] > min(here.values()):
                return False
            marks[room, way] += 1
            marks[near, way.inverse()] += 1
        heading = way
    return True


def check_solver(check: Any, case: Any) -> None:
    kind, caps = check["kind"], tuple(case["caps"])
    maze, moves = walk(check["role"], case["name"], caps)
    goal = maze.exit or maze.get_room(0, 0)
    if kind == "KeepsRule":
        assert keeps_rule(check["algorithm"], moves)
    if kind != "KeepsRule" or check["algorithm"] != "left-hand":
        assert moves[-1][2] is goal
    if kind == "AtMostTwice":
        assert max(Counter(frozenset((a, b)) for a, _, b in moves).values()) <= 2
    elif kind == "Explores":
        assert len({near for _, _, near in moves}) == len(maze.rooms)
    elif kind == "StepLimit":
        assert len(moves) <= check["limit"]
    elif kind == "Independent":
        pair: list[Moves] = [[], []]
        first, second = (stepping(maze, check["role"], caps, own) for own in pair)
        for _ in range(check["lead"]):
            next(first, False)
        while next(second, False) | next(first, False):
            pass
        for own in pair:
            assert own[-1][2] is goal
            assert keeps_rule(check["algorithm"], own) or not keeps_rule(check["algorithm"], moves)


def check_factory(check: Any, case: Any) -> None:
    maze = student(check["role"])()
    if check["aspect"] == "examples":
        getattr(maze, case["name"])()
    for x, y in case["data"] or ():
        room = maze.create_room(x, y)
        assert (room.x, room.y) == (x, y) and maze.get_room(x, y) is room
    assert maze.rooms and all(isinstance(room, EnchantedRoom) for room in maze.rooms)


def check_dig(check: Any, case: Any) -> None:
    def create_room(self: Maze, x: int, y: int) -> Room:
        made.append(Room(x, y))
        self.add_room(made[-1])
        return made[-1]

    made: list[Room] = []
    maze = type("Sub", (student(check["role"]),), {"create_room": create_room})()
    doors: set[tuple[Room, Direction]] = set()
    for (x, y), letter in case["data"][0]:
        room, way = maze.get_room(x, y), WAYS[letter]
        near = maze.dig(room, way)
        assert near is maze.get_room(x + way.dx, y + way.dy) and made == maze.rooms
        doors |= {(room, way), (near, way.inverse())}
        assert doors == {(r, d) for r in made for d in WAYS.values() if not r.has_wall(d)}


def run(check: Any) -> None:
    """Raise unless the student passes the check."""
    judge = {"Factory": check_factory, "Digging": check_dig}.get(check["kind"], check_solver)
    for case in check["cases"]:
        judge(check, case)
