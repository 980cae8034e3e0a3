"""Sample: the right hand is on the wall."""

from maze import Direction, MazeSolver, Room


class WallFollower(MazeSolver):
    def __init__(self) -> None:
        self.heading = Direction.NORTH

    def visit(self, room: Room) -> Direction:
        """Go right if that is open, else ahead, else left, else back."""
        direction = self.heading.right()
        while room.has_wall(direction):
            direction = direction.left()
        self.heading = direction
        return direction
