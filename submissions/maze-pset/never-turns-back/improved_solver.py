"""Sample: no turning back at a marked junction."""

from maze import Direction, MazeSolver, Room

Passage = frozenset[tuple[int, int]]


def passage(room: Room, direction: Direction) -> Passage:
    """Name a passage by the two rooms that it joins, so that it is the same from both ends."""
    return frozenset({(room.x, room.y), (room.x + direction.dx, room.y + direction.dy)})


class ImprovedSolver(MazeSolver):
    def __init__(self) -> None:
        self.marks: dict[Passage, int] = {}

    def visit(self, room: Room) -> Direction:
        """Take a passage with the fewest marks."""
        marks = {d: self.marks.get(passage(room, d), 0) for d in Direction if not room.has_wall(d)}
        choice = min(marks, key=lambda d: marks[d])
        self.marks[passage(room, choice)] = marks[choice] + 1
        return choice
