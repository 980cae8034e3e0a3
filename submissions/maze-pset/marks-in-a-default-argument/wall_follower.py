"""A solver that keeps its left hand on the wall."""

from maze import Direction, MazeSolver, Room


class WallFollower(MazeSolver):
    def __init__(self) -> None:
        self.heading = Direction.NORTH

    def visit(self, room: Room) -> Direction:
        """Go left if that is open, else ahead, else right, else back."""
        direction = self.heading.left()
        while room.has_wall(direction):
            direction = direction.right()
        self.heading = direction
        return direction
