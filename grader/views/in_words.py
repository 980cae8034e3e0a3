"""Says what a drawing shows, for whoever cannot see it."""

from collections.abc import Iterable

from grader.model.compass import COMPASS
from grader.model.results import Board
from grader.model.text import plural
from grader.views.figure import Place, coordinates, doors_at, places


def the_maze(board: Board) -> str:
    """Return its size, its start and its exit."""
    count = sum(len(row.replace(".", "")) for row in board["rows"])
    size = plural(count, "room" if board["style"] == "walls" else "open tile")
    exit = f"its exit at {_name(board, board['exit'])}" if board["exit"] else "no exit"
    return f"A maze of {size}, with its start at {_name(board, board['start'])} and {exit}."


def the_mistake(board: Board, walk: str, wrong: int | None, expected: str) -> str:
    """Return where it went wrong, which sides were open, what was chosen and what was wanted."""
    if not walk:
        marks = {
            "The mistake is at": board["marked"],
            "The right place is": board.get("expected", []),
        }
        return " ".join(
            f"{lead} {_name(board, at)}, {_open_sides(board, (at[0], at[1]))}."
            for lead, marked in marks.items()
            for at in marked
        )
    done = walk[: wrong - 1] if wrong else walk
    here = places(board, done)[-1]
    when = f"At step {wrong}" if wrong else f"After {plural(len(walk), 'step')}"
    sentences = [f"{when} you were at {_name(board, here)}, {_open_sides(board, here)}."]
    if done:
        sentences.append(f"Your last step had been {COMPASS[done[-1]].name}.")
    if wrong:
        sentences.append(f"You chose {_ways(walk[wrong - 1 : wrong], 'or') or 'no direction'}.")
    if expected:
        sentences.append(f"The rule wanted {_ways(expected, 'or')}.")
    return " ".join(sentences)


def _name(board: Board, place: Place | list[int]) -> str:
    return str(coordinates(board, (place[0], place[1])))


def _open_sides(board: Board, place: Place) -> str:
    if (doors := doors_at(board, place)) is None:
        return "where there is no room" if board["style"] == "walls" else "which is a wall"
    sides = _ways((letter for letter, way in COMPASS.items() if doors & way.bit), "and")
    return f"which is open to the {sides}" if sides else "which is closed on all sides"


def _ways(letters: Iterable[str], joiner: str) -> str:
    names = [COMPASS[letter].name for letter in letters]
    return f" {joiner} ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))
