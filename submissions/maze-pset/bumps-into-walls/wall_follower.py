"""Sample: walls are found by walking into them."""

from maze import Direction, MazeSolver


class WallFollower(MazeSolver):
    def __init__(self):
        self.heading = Direction.NORTH
        self.last = None

    def visit(self, room):
        self.heading = self.heading.right() if room is self.last else self.heading.left()
        self.last = room
        return self.heading
