"""Mazes written as directions to dig in: `N N E (S) E S*2 exit W W`."""

import re

from grader.model.compass import COMPASS
from grader.model.errors import suggest
from grader.model.node import Node
from grader.model.text import one_line
from grader.tasks.mazes.maze import MAX_ROOMS, START, Maze, Spot

Dig = tuple[Spot, str]  # from where, and which way
_WAYS = {word: letter for letter, way in COMPASS.items() for word in (letter.lower(), way.name)}


def read_digs(node: Node) -> tuple[list[Dig], Spot | None]:
    """Return the digs and the exit. After a branch in brackets, digging goes on from before it."""
    digs: list[Dig] = []
    spot, exit = START, None
    branches: list[Spot] = []
    for part in node.sequence():
        for below, line in enumerate(part.text().split("\n")):
            for word in re.findall(r"[()]|[^\s,()]+", line):
                repeated = re.fullmatch(r"(\w+)\*(\d{1,9})", word, re.ASCII)
                name, times = (repeated[1], int(repeated[2])) if repeated else (word, 1)
                if name.lower() in _WAYS:
                    if len(digs) + times > 2 * MAX_ROOMS:
                        raise part.error(f"over {2 * MAX_ROOMS:,} digs. Use fewer.", below=below)
                    for _ in range(times):
                        digs.append((spot, _WAYS[name.lower()]))
                        spot = COMPASS[digs[-1][1]].beside(spot)
                elif word == "(":
                    branches.append(spot)
                elif word == ")" and branches:
                    spot = branches.pop()
                elif word.lower() == "exit" and exit is None:
                    exit = spot
                elif word.lower() in (")", "exit"):
                    raise part.error(f"there is one '{word}' too many. Remove it.", below=below)
                else:
                    fix = suggest(word, [*COMPASS, *(way.name for way in COMPASS.values()), "exit"])
                    raise part.error(f"'{one_line(word, 40)}' is no direction. {fix}", below=below)
    if branches:
        raise node.error("a branch is opened with '(' but never closed. Add ')'.")
    return digs, exit


def read_dug(node: Node) -> Maze:
    """Return the maze that a script digs."""
    digs, exit = read_digs(node)
    return Maze.build([START], [(spot, COMPASS[way].beside(spot)) for spot, way in digs], exit=exit)
