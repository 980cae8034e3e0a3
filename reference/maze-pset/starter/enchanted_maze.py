"""Parts 1 and 2 of the handout."""

from maze import Direction, EnchantedRoom, Maze, Room  # noqa: F401


class EnchantedMaze(Maze):
    def create_room(self, x: int, y: int) -> Room:
        """Build an EnchantedRoom, add it to the maze and return it."""
        raise NotImplementedError

    def dig(self, room: Room, direction: Direction) -> Room:
        """Open the wall on that side of `room` and return the room behind it."""
        raise NotImplementedError
