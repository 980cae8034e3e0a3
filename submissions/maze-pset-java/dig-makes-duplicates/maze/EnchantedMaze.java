package maze;

/** Sample: dig makes a new room where one exists. */
public class EnchantedMaze extends Maze {
    @Override
    protected Room createRoom(int x, int y) {
        return new EnchantedRoom(x, y);
    }

    @Override
    public Room dig(Room room, Direction direction) {
        int x = room.getX() + direction.getDx();
        int y = room.getY() + direction.getDy();
        Room neighbour = createRoom(x, y);
        rooms.add(neighbour);
        room.removeWall(direction);
        neighbour.removeWall(direction.inverse());
        return neighbour;
    }
}
