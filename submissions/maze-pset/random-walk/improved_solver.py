"""Sample: a random walk."""

import random

from maze import Direction, MazeSolver


class ImprovedSolver(MazeSolver):
    def visit(self, room):
        return random.choice([d for d in Direction if not room.has_wall(d)])
