"""Families of maze. A generator lays out passages; the start and exit are placed here."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from itertools import pairwise

from grader.model.compass import COMPASS
from grader.model.dice import Dice, Generator
from grader.model.hooks import hookimpl
from grader.tasks.mazes.maze import START, Maze, Passage, Spot

STARTS = {"dead-end": 1, "corridor": 2, "junction": 3, "crossing": 4}  # by number of doors
EXITS = ("far", "wall", "island", "none")
_ATTEMPTS = 200


def hall(width: int, height: int, dice: Dice) -> list[Passage]:
    """Return every passage: there are no inner walls."""
    spots = [(x, y) for x in range(width) for y in range(height)]
    return [((x, y), (x + 1, y)) for x, y in spots if x + 1 < width] + [
        ((x, y), (x, y + 1)) for x, y in spots if y + 1 < height
    ]


def tree(width: int, height: int, dice: Dice) -> list[Passage]:
    """Return passages with just one route between any two rooms."""
    growing = [(dice.below(width), dice.below(height))]
    joined, passages = set(growing), []
    while growing:
        # Mostly from the newest room, for winding corridors; else from any, for junctions.
        index = -1 if dice.below(3) else dice.below(len(growing))
        around = [way.beside(growing[index]) for way in COMPASS.values()]
        new = [(x, y) for x, y in around if 0 <= x < width and 0 <= y < height]
        if new := [spot for spot in new if spot not in joined]:
            passages.append((growing[index], dice.choice(new)))
            growing.append(passages[-1][1])
            joined.add(growing[-1])
        else:
            growing.pop(index)
    return passages


def loops(width: int, height: int, dice: Dice) -> list[Passage]:
    """Return a tree with a third of its walls knocked out."""
    passages = tree(width, height, dice)
    present = {*passages, *((b, a) for a, b in passages)}
    walls = [passage for passage in hall(width, height, dice) if passage not in present]
    return passages + dice.shuffled(walls)[: (len(walls) + 2) // 3]


def corridor(width: int, height: int, dice: Dice) -> list[Passage]:
    """Return one corridor that winds through every room."""
    if dice.below(2):
        return [(a[::-1], b[::-1]) for a, b in _winding(height, width)]
    return _winding(width, height)


def _winding(width: int, height: int) -> list[Passage]:
    spots = [(width - 1 - x if y % 2 else x, y) for y in range(height) for x in range(width)]
    return list(pairwise(spots))


@hookimpl
def maze_grader_generators() -> Mapping[str, Generator]:
    return {"tree": tree, "loops": loops, "hall": hall, "corridor": corridor}


def generate(family: Generator, size: Spot, start: str, exit: str, seed: str) -> Maze | None:
    """Return a maze with that sort of start and exit, or None if the family has none."""
    dice = Dice(seed)
    for _ in range(max(3, min(_ATTEMPTS, 20_000 // (size[0] * size[1])))):
        passages = family(*size, dice)
        doors = Counter(spot for passage in passages for spot in passage)
        if starts := sorted(spot for spot in doors if doors[spot] == STARTS[start]):
            maze = Maze.build([], passages, dice.choice(starts))
            if exit == "none":
                return maze
            if exits := _exits(maze, exit):
                return replace(maze, exit=exits[-1])
    return None


def _exits(maze: Maze, sort: str) -> list[Spot]:
    """Return the rooms that could be that sort of exit, farthest last."""
    rooms = list(maze.distances)[1:]
    if sort == "far":
        return rooms
    circuits = [set(maze.circuit(first)) for first in maze.rooms[START]]
    if sort == "wall":
        return [spot for spot in rooms if all(spot in circuit for circuit in circuits)]
    return [spot for spot in rooms if not any(spot in circuit for circuit in circuits)]
