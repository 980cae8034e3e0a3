"""Sample: each room keeps the marks of its own doors."""

from collections import Counter

from maze import Direction, MazeSolver


class ImprovedSolver(MazeSolver):
    def __init__(self):
        self.marks = Counter()
        self.back = None

    def visit(self, room):
        doors = [d for d in Direction if not room.has_wall(d)]
        known = any(self.marks[room, d] for d in doors)
        self.marks[room, self.back] += 1
        if known and self.marks[room, self.back] == 1:
            choice = self.back
        else:
            choice = min(doors, key=lambda d: self.marks[room, d])
        self.marks[room, choice] += 1
        self.back = choice.inverse()
        return choice
