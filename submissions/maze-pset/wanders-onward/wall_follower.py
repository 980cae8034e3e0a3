"""Sample: no algorithm: any door but the one behind, at random."""

import random

from maze import Direction, MazeSolver, Room


class WallFollower(MazeSolver):
    def __init__(self) -> None:
        self.heading = Direction.NORTH

    def visit(self, room: Room) -> Direction:
        """Go on by any door."""
        doors = [way for way in Direction if not room.has_wall(way)]
        direction = random.choice([way for way in doors if way != self.heading.inverse()] or doors)
        self.heading = direction
        return direction
