package maze;

/** A maze of enchanted rooms that can be dug. */
public class EnchantedMaze extends Maze {
    @Override
    protected Room createRoom(int x, int y) {
        return new EnchantedRoom(x, y);
    }

    @Override
    public Room dig(Room room, Direction direction) {
        int x = room.getX() + direction.getDx();
        int y = room.getY() + direction.getDy();
        Room neighbour = getRoom(x, y);
        if (neighbour == null) {
            // Through the factory, so that a subclass gets its own kind of room.
            neighbour = createRoom(x, y);
            rooms.add(neighbour);
        }
        room.removeWall(direction);
        neighbour.removeWall(direction.inverse());
        return neighbour;
    }
}
