package maze;

/** A room with a spell on it. */
public class EnchantedRoom extends Room {
    public EnchantedRoom(int x, int y) {
        super(x, y);
    }
}
