"""Sample: the marks are a default argument, which all solvers share."""

from maze import Direction, MazeSolver, Room

Passage = frozenset[tuple[int, int]]


def passage(room: Room, direction: Direction) -> Passage:
    """Name a passage by the two rooms that it joins, so that it is the same from both ends."""
    return frozenset({(room.x, room.y), (room.x + direction.dx, room.y + direction.dy)})


class ImprovedSolver(MazeSolver):
    def __init__(self, marks={}) -> None:
        self.marks: dict[Passage, int] = marks
        self.back: Direction | None = None  # the door that we came in by

    def visit(self, room: Room) -> Direction:
        """Turn back where a new passage closes a loop; else take one with the fewest marks."""
        marks = {d: self.marks.get(passage(room, d), 0) for d in Direction if not room.has_wall(d)}
        been_here = any(count > 0 for d, count in marks.items() if d is not self.back)
        if self.back is not None and marks[self.back] == 1 and been_here:
            choice = self.back
        else:
            choice = min(marks, key=lambda d: marks[d])
        self.marks[passage(room, choice)] = marks[choice] + 1
        self.back = choice.inverse()
        return choice
