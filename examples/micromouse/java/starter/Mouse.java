public class Mouse {
    public Mouse(int goalX, int goalY) {
    }

    public String explore(int x, int y, String doors) {
        throw new UnsupportedOperationException();
    }

    public String race(int x, int y, String doors) {
        throw new UnsupportedOperationException();
    }
}
