"""Names the algorithm that a wrong solver really follows, from all of its public walks."""

from collections import Counter
from collections.abc import Callable
from itertools import pairwise

from grader.api import (
    COMPASS,
)
from grader.tasks.maze_pset.rules import NO_TURNING_BACK, left_hand, tremaux
from grader.tasks.maze_pset.spots import START, Spot
from grader.tasks.maze_pset.walking import Walk

_ENOUGH_MOVES = 20  # fewer would fit almost any theory
_LONGEST_CIRCLE = 400


def _each(fits: Callable[[Walk], bool]) -> Callable[[list[Walk]], bool]:
    return lambda walks: all(map(fits, walks))


def _ignores_heading(walks: list[Walk]) -> bool:
    chosen: dict[int, str] = {}
    return all(
        chosen.setdefault(walk.maze.doors(spot), way) == way
        for walk in walks
        for _, spot, way, _ in walk.moves
    )


def _prefers_ahead(walk: Walk) -> bool:
    pairs = pairwise(walk.moves)
    return all(new[2] == old[2] or old[2] not in walk.maze.rooms[new[1]] for old, new in pairs)


def _depth_first(walk: Walk) -> bool:
    """It goes on to a new room if there is one, and otherwise retreats."""
    seen, route = {START}, [START]
    for _, spot, _, near in walk.moves:
        if near not in seen:
            seen.add(near)
            route.append(near)
        elif route[-2:-1] == [near] and seen.issuperset(walk.maze.rooms[spot].values()):
            route.pop()
        else:
            return False
    return True


def _least_visited(walk: Walk) -> bool:
    visits = Counter([START])
    for _, spot, _, near in walk.moves:
        if visits[near] > min(visits[other] for other in walk.maze.rooms[spot].values()):
            return False
        visits[near] += 1
    return True


def _marks_rooms(walk: Walk) -> bool:
    """It turns back only from rooms that it has seen, or dead ends, and prefers new rooms."""
    seen, back = {START}, None
    for _, spot, way, near in walk.moves:
        if near in seen and way != back and not seen.issuperset(walk.maze.rooms[spot].values()):
            return False
        seen.add(near)
        back = COMPASS[way].back
    return True


_RIGHT_HAND = _each(lambda walk: not left_hand(walk, mirrored=True))
_LEFT_HAND = _each(lambda walk: not left_hand(walk))
# algorithm -> (test, mistake, words), the most particular first
_THEORIES: dict[str, list[tuple[Callable[[list[Walk]], bool], str, str]]] = {
    "left-hand": [
        (_RIGHT_HAND, "the right hand on the wall", "You keep your right hand on the wall."),
        (
            _ignores_heading,
            "the heading not updated",
            "You choose the same door whichever way you came in: your heading is not updated.",
        ),
        (
            _each(_prefers_ahead),
            "ahead tried before left",
            "You go straight ahead whenever you can, but left comes first.",
        ),
    ],
    "tremaux": [
        (
            lambda walks: _LEFT_HAND(walks) or _RIGHT_HAND(walks),
            "a wall follower in place of Trémaux",
            "This solver follows a wall and keeps no marks.",
        ),
        (
            _each(_depth_first),
            "a depth-first search in place of Trémaux",
            "This is a depth-first search that avoids rooms it has seen. It works, but it is not "
            "Trémaux's rule, which looks only at the marks on passages.",
        ),
        (
            _each(_least_visited),
            "marks on rooms instead of passages",
            "You go to the least visited room. Mark passages, not rooms.",
        ),
        (
            _each(lambda walk: not tremaux(walk, turn_back=False)),
            NO_TURNING_BACK,
            "You take the passage with the fewest marks, but do not turn back when you should.",
        ),
        (
            _each(_marks_rooms),
            "marks on rooms instead of passages",
            "You steer by which rooms you have seen. Mark passages, not rooms.",
        ),
    ],
}


def diagnose(algorithm: str, walks: list[Walk]) -> tuple[str, str] | None:
    """Return the mistake that explains every move of these walks, and words for it."""
    if sum(len(walk.moves) for walk in walks) >= _ENOUGH_MOVES:
        for fits, mistake, words in _THEORIES[algorithm]:
            if fits(walks):
                return mistake, words
    return None


def circle(walk: Walk) -> tuple[int, list[Spot]] | None:
    """Return the step from which the walk only repeats itself, and the rooms that it goes round."""
    moves = [(spot, way) for _, spot, way, _ in walk.moves]
    for length in range(2, min(len(moves) // 2, _LONGEST_CIRCLE) + 1):
        if moves[-length:] == moves[-2 * length : -length]:
            first = len(moves) - 2 * length
            while first and moves[first - 1] == moves[first - 1 + length]:
                first -= 1
            return walk.moves[first][0], [spot for spot, _ in moves[first : first + length]]
    return None
