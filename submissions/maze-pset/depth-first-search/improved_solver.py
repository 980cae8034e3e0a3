"""Sample: a depth-first search under Trémaux's name."""

from maze import Direction, MazeSolver


class ImprovedSolver(MazeSolver):
    def __init__(self):
        self.seen = set()
        self.way_home = []

    def visit(self, room):
        self.seen.add((room.x, room.y))
        for d in Direction:
            if not room.has_wall(d) and (room.x + d.dx, room.y + d.dy) not in self.seen:
                self.way_home.append(d.inverse())
                return d
        return self.way_home.pop()
