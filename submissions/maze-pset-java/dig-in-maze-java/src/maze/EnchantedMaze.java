package maze;

/** Sample: right. The factory adds its own room, and dig is in Maze.java. */
public class EnchantedMaze extends Maze {
    @Override
    public EnchantedRoom createRoom(int x, int y) {
        EnchantedRoom room = new EnchantedRoom(x, y);
        rooms.add(room);
        return room;
    }
}
