"""Draws a board, and a walk on it, as text."""

import textwrap
from collections import defaultdict
from collections.abc import Iterator

from grader.model.compass import COMPASS
from grader.model.results import Board, CaseRun, Header

Place = tuple[int, int]  # column, row
_ARROWS = dict(zip(COMPASS, "^>v<", strict=True))
_WINDOW = {"walls": (16, 14), "tiles": (31, 25)}


def board_of(header: Header, run: CaseRun) -> Board | None:
    """Return the board on which a run took place."""
    return run.get("board") or header["boards"].get(run["case"])


def doors_at(board: Board, place: Place) -> int | None:
    """Return a bit for each open side, or None if no room is there."""
    column, row = place
    inside = 0 <= row < len(board["rows"]) and 0 <= column < len(board["rows"][0])
    digit = board["rows"][row][column] if inside else "."
    return None if digit == "." else int(digit, 16)


def places(board: Board, walk: str) -> list[Place]:
    """Return where the walker is before each step, and after the last."""
    visited = [(board["start"][0], board["start"][1])]
    for letter in walk:
        (column, row), way = visited[-1], COMPASS[letter]
        moves = (doors_at(board, visited[-1]) or 0) & way.bit
        visited.append((column + way.dx, row - way.dy) if moves else visited[-1])
    return visited


def coordinates(board: Board, place: Place) -> tuple[int, int]:
    """Return a place as messages name it: (x, y) for a room, (row, column) for a tile."""
    if board["style"] == "tiles":
        return place[1], place[0]
    return place[0] - board["start"][0], board["start"][1] - place[1]


def draw(board: Board, walk: str = "", wrong: int | None = None, walker: bool = False) -> str:
    """Return the board with the walk up to its wrong step, and a key. A large board is cropped."""
    misstep = walk[wrong - 1 : wrong] if wrong else ""
    walk = walk[: wrong - 1] if wrong else walk
    visited = places(board, walk)
    signs = {(place[0], place[1]): "~" for place in board["enchanted"]}
    if board["style"] == "tiles":
        signs |= _route(visited)
    signs[visited[0]] = "S"
    if board["exit"]:
        signs[board["exit"][0], board["exit"][1]] = "E"
    if walker or (walk and wrong):
        signs[visited[-1]] = "@"
    marked = [(column, row) for column, row in board["marked"]]
    signs |= {(place[0], place[1]): "*" for place in board.get("expected", [])}
    signs |= dict.fromkeys(marked, "X")
    size = len(board["rows"][0]), len(board["rows"])
    columns, rows = map(_window, [*marked, visited[-1]][0], size, _WINDOW[board["style"]])
    if board["style"] == "tiles":
        lines = list(_tiles(board, columns, rows, signs))
    else:
        lines = list(_walls(board, columns, rows, signs, _arrows(visited, walk, misstep)))
    picture = "\n".join(line.rstrip() for line in lines)
    key = [f"{sign} {meaning}" for sign, meaning in _KEY.items() if sign in picture]
    if walk and board["style"] == "walls":
        key.append("an arrow each time a passage is walked (past two, a count)")
    if (len(columns), len(rows)) != size:
        key.append("part of a larger maze")
    return f"{picture}\n{textwrap.fill(', '.join(key), 76)}"


_KEY = {
    "S": "start",
    "E": "exit",
    "@": "you",
    "X": "the mistake",
    "*": "what was expected",
    "o": "path",
    "=": "given up",
    "~": "enchanted",
    "?": "open from one side only",
}


def _window(centre: int, size: int, most: int) -> range:
    first = max(0, min(centre - most // 2, size - most))
    return range(first, min(size, first + most))


def _route(visited: list[Place]) -> dict[Place, str]:
    route = visited[:1]
    for place in visited[1:]:
        if route[-2:-1] == [place]:
            route.pop()
        else:
            route.append(place)
    return dict.fromkeys(visited, "=") | dict.fromkeys(route, "o")


def _arrows(visited: list[Place], walk: str, misstep: str) -> dict[Place, str]:
    """Return what to write between rooms, by the sum of the two places."""
    arrows: dict[Place, str] = defaultdict(str)
    for step, way in enumerate(walk + misstep):
        column, row = visited[step]
        gap = 2 * column + COMPASS[way].dx, 2 * row - COMPASS[way].dy
        if step == len(walk):
            arrows[gap] = f"{arrows[gap] if len(arrows[gap]) < 3 else ''}X"
        elif visited[step + 1] != visited[step]:
            arrows[gap] += _ARROWS[way]
    return {
        gap: text if len(text) < 3 or "X" in text else str(min(len(text), 999))
        for gap, text in arrows.items()
    }


def _tiles(board: Board, columns: range, rows: range, signs: dict[Place, str]) -> Iterator[str]:
    yield "    " + "".join(f"{column % 10:>2}" for column in columns)
    for row in rows:
        floor = {c: "." if doors_at(board, (c, row)) is not None else "#" for c in columns}
        yield f"{row:>3} " + "".join(f" {signs.get((c, row), floor[c])}" for c in columns)


def _walls(
    board: Board, columns: range, rows: range, signs: dict[Place, str], arrows: dict[Place, str]
) -> Iterator[str]:
    width, height = 4 * len(columns) + 1, 2 * len(rows) + 1
    canvas = [[" "] * (width + 2) for _ in range(height)]

    def write(column: int, row: int, text: str) -> None:
        """Write centred on a point, given in half rooms."""
        x, y = 2 * (column - 2 * columns[0]) + 3, row - 2 * rows[0] + 1
        if 0 < x <= width and 0 <= y < height:
            for offset, character in enumerate(text, x - len(text) // 2):
                canvas[y][offset] = character

    for column, row in ((column, row) for row in rows for column in columns):
        doors = doors_at(board, (column, row))
        for way in COMPASS.values() if doors is not None else ():
            across, down = way.dx, -way.dy
            write(2 * column + (across or down), 2 * row + (down or -across), "+")
            facing = doors_at(board, (column + across, row + down)) or 0
            sides = bool((doors or 0) & way.bit) + bool(facing & COMPASS[way.back].bit)
            wall = ("|" if across else "---", "?" if across else "-?-", "")[sides]
            write(2 * column + across, 2 * row + down, wall)
        write(2 * column, 2 * row, signs.get((column, row), ""))
    for (column, row), text in arrows.items():
        write(column, row, text)
    for number, line in enumerate(canvas):
        label = coordinates(board, (0, rows[number // 2]))[1] if number % 2 else ""
        yield f"{label:>3}{''.join(line)}"
    yield "   " + "".join(f"{coordinates(board, (column, 0))[0]:>4}" for column in columns)
