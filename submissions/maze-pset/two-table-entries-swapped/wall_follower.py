"""Sample: two entries of one row in a table are swapped."""

from maze import Direction, MazeSolver, Room

N, E, S, W = Direction
TURNS = {
    N: (W, N, E, S),
    E: (N, S, E, W),
    S: (E, S, W, N),
    W: (S, W, N, E),
}


class WallFollower(MazeSolver):
    def __init__(self) -> None:
        self.heading = Direction.NORTH

    def visit(self, room: Room) -> Direction:
        """Go left if that is open, else ahead, else right, else back."""
        direction = next(way for way in TURNS[self.heading] if not room.has_wall(way))
        self.heading = direction
        return direction
