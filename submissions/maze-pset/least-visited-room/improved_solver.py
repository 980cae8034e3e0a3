"""Sample: marks are on rooms, and the least visited neighbour is next."""

from collections import Counter

from maze import Direction, MazeSolver


class ImprovedSolver(MazeSolver):
    def __init__(self):
        self.visits = Counter()

    def visit(self, room):
        self.visits[room.x, room.y] += 1
        doors = [d for d in Direction if not room.has_wall(d)]
        return min(doors, key=lambda d: self.visits[room.x + d.dx, room.y + d.dy])
