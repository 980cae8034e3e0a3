"""Sample: a syntax error in dig, in the file that has the factory too."""

from maze import Direction, EnchantedRoom, Maze, Room


class EnchantedMaze(Maze):
    def create_room(self, x: int, y: int) -> Room:
        """Build an enchanted room, add it to the maze and return it."""
        room = EnchantedRoom(x, y)
        self.add_room(room)
        return room

    def dig(self, room: Room, direction: Direction) -> Room:
        """Open the wall on that side of `room` and return the room behind it."""
        x, y = room.x + direction.dx, room.y + direction.dy
        neighbour = self.get_room(x, y)
        if neighbour is None:
            # Through the factory, so that a subclass gets its own kind of room.
            neighbour = self.create_room(x, y)
        room.remove_wall(direction
        neighbour.remove_wall(direction.inverse())
        return neighbour
