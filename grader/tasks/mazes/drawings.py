"""Mazes written as text: wall drawings and grids of tiles."""

import re
from collections.abc import Iterable
from dataclasses import replace

from grader.model.errors import UsageError
from grader.model.node import Node
from grader.model.text import one_line
from grader.tasks.mazes.maze import MAX_AREA, Maze, Passage, Spot, require_within_limits

Legend = dict[str, str]  # start, exit, wall or open -> the characters that mean it
LEGEND_KEYS = ("start", "exit", "wall", "open")
_POSTS = "+o."
_OUTER_WALL = re.compile(r"\s*[+o]-+[+o]")
_PART_OF_DRAWING = re.compile(r"^\s*(\||[+o][- ]+[+o])|[|+]\s*$")
# Start and exit marks that can be read only one way. E beside X, say, could be an entrance.
_PLAIN_PAIRS = (("S", "E"), ("S", "G"), ("S", "F"), ("A", "B"))


class _Sheet:
    """The lines of a drawing, and errors that point into them."""

    def __init__(self, node: Node) -> None:
        self.node = node
        lines = node.text().replace("\xa0", " ").split("\n")
        filled = [number for number, line in enumerate(lines) if line.strip()]
        self.has_walls = any(map(_OUTER_WALL.match, lines))
        if self.has_walls:  # collections put a title or a comment above or below
            filled = [number for number in filled if _PART_OF_DRAWING.search(lines[number])]
        if not filled:
            raise node.error("the drawing is empty. Draw a maze.")
        self.top = filled[0]
        self.lines = [line.rstrip() for line in lines[self.top : filled[-1] + 1]]
        if len(self.lines) * max(map(len, self.lines)) > 10 * MAX_AREA:
            raise node.error(f"the drawing is over {10 * MAX_AREA:,} characters. Make it smaller.")
        self.margin = 0

    def drop_margin(self, width: int) -> None:
        for row, line in enumerate(self.lines):
            if line[:width].strip():
                raise self.error(
                    row, 0, "this line starts too far left. Line it up with the first."
                )
        self.margin = width
        self.lines = [line[width:] for line in self.lines]

    def error(self, row: int, column: int, problem: str) -> UsageError:
        return self.node.error(
            f"column {column + self.margin + 1}: {problem}", below=self.top + row
        )


def read_drawing(node: Node, legend: Legend) -> Maze:
    """Return the maze in a drawing of either kind."""
    sheet = _Sheet(node)
    if sheet.has_walls and "wall" not in legend:
        return _read_walls(sheet, legend)
    return _read_tiles(sheet, legend)


def _read_walls(sheet: _Sheet, legend: Legend) -> Maze:
    sheet.drop_margin(len(sheet.lines[0]) - len(sheet.lines[0].lstrip()))
    first = sheet.lines[0]
    if not _OUTER_WALL.match(first):
        raise sheet.error(0, 0, "the top wall is missing or has a gap. Draw all of it.")
    pitch = len(re.split("[+o]", first)[1]) + 1
    width, bottom = len(first), len(sheet.lines) - 1
    if (width - 1) % pitch:
        raise sheet.error(0, width - 1, f"a wall is askew. Put a post every {pitch} columns.")
    require_within_limits(sheet.node, width // pitch * (bottom // 2))
    rooms: list[Spot] = []
    passages: list[Passage] = []
    marks: dict[str, list[Spot]] = {"start": [], "exit": []}
    meanings = dict.fromkeys(legend.get("start", "S"), "start")
    meanings |= dict.fromkeys(
        legend.get("exit") or _usual_exit(legend, "".join(sheet.lines)), "exit"
    )
    for row, line in enumerate(sheet.lines):
        line = line.ljust(width)
        for column in range(0, width, pitch):
            x, y = column // pitch, -(row // 2)
            edge, between = line[column], line[column + 1 : min(column + pitch, width)]
            allowed = "| " if row % 2 else _POSTS
            if edge not in allowed or set(between) & set("|+") or (row % 2 and "-" in between):
                raise sheet.error(
                    row, column, f"a wall is askew. Posts and | go every {pitch} columns."
                )
            if row % 2 == 0 and between.strip("-") and between.strip():
                raise sheet.error(row, column + 1, "a wall is askew. Draw all of it, or none.")
            gap = edge == " " if row % 2 else bool(between) and not between.strip()
            if gap and (column in (0, width - 1) if row % 2 else row in (0, bottom)):
                raise sheet.error(row, column, "the outer wall has a gap. Close it.")
            if gap:
                passages.append(((x, y), (x - 1, y) if row % 2 else (x, y + 1)))
            if row % 2 and between:
                rooms.append((x, y))
                for mark in between.replace(" ", ""):
                    if mark not in meanings:
                        raise sheet.error(row, column + 1, _unknown(mark))
                    marks[meanings[mark]].append((x, y))
        if len(line) > width:
            raise sheet.error(row, width, "a wall is askew: this line is longer than the first.")
    if bottom % 2 or not rooms:
        raise sheet.error(bottom, 0, "the bottom wall is missing. Draw it.")
    if not marks["start"] and (first[0] == "o" or "G" in sheet.node.text()):
        marks["start"].append(min(rooms))  # a micromouse starts in the south-west corner
    return _assemble(sheet, rooms, passages, marks["start"], marks["exit"])


def _read_tiles(sheet: _Sheet, legend: Legend) -> Maze:
    used = set("".join(sheet.lines))
    marked = "".join(legend.values())
    walls = legend.get("wall") or "".join(mark for mark in "#%█" if mark not in marked)
    floor = legend.get("open") or "".join(mark for mark in " ." if mark not in marked)
    start, exit = legend.get("start"), legend.get("exit")
    letters = used - set(walls + floor + marked + " ")
    if not start and not exit:  # the pair that fits best, so that only a stranger is refused
        start, exit = max(_PLAIN_PAIRS, key=lambda pair: len(letters & set(pair)))
    start, exit = start or ("S" if "S" not in marked else ""), exit or ""
    if legend and not exit:
        exit = "".join(mark for mark in _usual_exit(legend, "".join(used)) if mark not in marked)
    # Editors trim trailing spaces, so a short line goes on as floor, unless floor is drawn.
    spaces = " " in floor and not used & set(floor.strip())
    margin = min(len(line) - len(line.lstrip()) for line in sheet.lines if line)
    sheet.drop_margin(margin)
    meanings = {" ": "#"} | dict.fromkeys(walls, "#") | dict.fromkeys(floor, ".")
    meanings |= dict.fromkeys(start, "S") | dict.fromkeys(exit, "E")
    width = max(map(len, sheet.lines))
    ground = (mark for mark in meanings if meanings[mark] != "#")
    padding = sum(width - len(line) for line in sheet.lines) if spaces else 0
    require_within_limits(sheet.node, sum(map("".join(sheet.lines).count, ground)) + padding)
    tiles: dict[Spot, str] = {}
    for row, line in enumerate(sheet.lines):
        for column, mark in enumerate(line):
            if mark not in meanings:
                raise sheet.error(row, column, _unknown(mark))
            tiles[column, -row] = meanings[mark]
        tiles |= {(column, -row): "." if spaces else "#" for column in range(len(line), width)}
    rooms = {spot for spot, tile in tiles.items() if tile != "#"}
    passages = [((x, y), n) for x, y in rooms for n in ((x + 1, y), (x, y + 1)) if n in rooms]
    starts, exits = ([spot for spot in tiles if tiles[spot] == mark] for mark in "SE")
    maze = _assemble(sheet, rooms, passages, starts, exits)
    x, y = starts[0]
    tiles |= {spot: "." for spot in exits if (spot[0] - x, spot[1] - y) != maze.exit}
    rows = (
        "".join(tiles[column, -row] for column in range(width)) for row in range(len(sheet.lines))
    )
    return replace(maze, tiles=tuple(rows))


def _usual_exit(legend: Legend, drawing: str) -> str:
    """G is a goal only where the start is S and there is no E: in Pacman it is a ghost."""
    return "EG" if not legend or (legend.get("start", "S") == "S" and "E" not in drawing) else "E"


def _unknown(mark: str) -> str:
    return (
        f"it is not clear what '{one_line(mark)}' means. Mark the start S and the exit E, or say "
        "so in the YAML, as in `legend: {start: P, exit: X}`."
    )


def _assemble(
    sheet: _Sheet,
    rooms: Iterable[Spot],
    passages: list[Passage],
    starts: list[Spot],
    exits: list[Spot],
) -> Maze:
    if len(starts) != 1:
        raise sheet.node.error(f"the maze has {len(starts)} starts. Mark one with S.")
    maze = Maze.build(rooms, passages, starts[0])
    goals = [(x - starts[0][0], y - starts[0][1]) for x, y in exits]
    nearest = min(goals, key=lambda goal: maze.distances.get(goal, MAX_AREA), default=None)
    return replace(maze, exit=nearest)
