"""Sample: the heading is worked out from the previous room."""

from maze import Direction, MazeSolver


class WallFollower(MazeSolver):
    def __init__(self):
        self.last = (-1, 0)

    def visit(self, room):
        moved = (room.x - self.last[0], room.y - self.last[1])
        heading = next(d for d in Direction if (d.dx, d.dy) == moved)
        self.last = (room.x, room.y)
        for choice in (heading.left(), heading, heading.right(), heading.inverse()):
            if not room.has_wall(choice):
                return choice
