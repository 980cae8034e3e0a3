"""Part 3 of the handout."""

from maze import Direction, MazeSolver, Room


class WallFollower(MazeSolver):
    def visit(self, room: Room) -> Direction:
        """Go left if that is open, else ahead, else right, else back."""
        raise NotImplementedError
