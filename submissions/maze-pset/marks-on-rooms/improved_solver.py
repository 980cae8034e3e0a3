"""Sample: marks are on rooms, and it turns back only in a dead end."""

from collections import Counter

from maze import Direction, MazeSolver


class ImprovedSolver(MazeSolver):
    def __init__(self):
        self.visits = Counter()
        self.back = None

    def visit(self, room):
        self.visits[room.x, room.y] += 1
        onward = [d for d in Direction if not room.has_wall(d) and d is not self.back]
        choice = min(
            onward, key=lambda d: self.visits[room.x + d.dx, room.y + d.dy], default=self.back
        )
        self.back = choice.inverse()
        return choice
