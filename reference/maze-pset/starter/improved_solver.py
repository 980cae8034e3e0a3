"""Part 4 of the handout."""

from maze import Direction, MazeSolver, Room


class ImprovedSolver(MazeSolver):
    def visit(self, room: Room) -> Direction:
        """Choose a passage by Trémaux's rule."""
        raise NotImplementedError
