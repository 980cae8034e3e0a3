public class Breaker {
    public static String crack(Lock lock) {
        throw new UnsupportedOperationException();
    }
}
