package mazegrader;

import java.io.ByteArrayOutputStream;
import java.io.FileDescriptor;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.security.SecureRandom;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.UUID;
import java.util.concurrent.ThreadLocalRandom;

/**
 * The keyboard, screen, clock and dice that student code sees. Its class files are changed to call
 * the public methods here. These make runs repeatable; they are not guards.
 */
public final class Surroundings {
    /** Whether the work has real files, and so a real clock, and a keyboard that has ended. */
    static final boolean REAL = Boolean.getBoolean("mazegrader.real");

    private static final long EPOCH = 1_700_000_000_000L;
    private static final int BUCKETS = 32; // of a HashMap that holds up to 24 keys
    private static final long MOST_SLEEP = Long.getLong("mazegrader.sleep", 0);
    private static final ByteArrayOutputStream PRINTED = new ByteArrayOutputStream();
    private static final InputStream KEYBOARD = new InputStream() {
        @Override
        public int read() {
            if (!REAL) {
                Runner.stop("input", "");
            }
            return -1;
        }
    };
    private static final OutputStream SCREEN = new OutputStream() {
        @Override
        public void write(int next) {
            write(new byte[] {(byte) next}, 0, 1);
        }

        @Override
        public synchronized void write(byte[] data, int start, int count) {
            int kept = Math.min(count, room);
            PRINTED.write(data, start, kept);
            room -= kept;
        }
    };

    public static FileDescriptor in;
    public static FileDescriptor out;
    static boolean skipsPauses; // though the clock is real
    static long slept; // milliseconds, in the present call
    private static PrintStream screen;
    private static int room; // for more that is printed
    private static long now; // or how far a real clock has been moved on
    private static Random dice;
    private static boolean drew;
    private static boolean threadSeeded;

    private Surroundings() {}

    /** Fixes the order of `Set.of` and `Map.of`, which the JDK draws from the clock at its start. */
    static void fixOrders() throws ClassNotFoundException {
        Class<?> owner = Class.forName("java.util.ImmutableCollections");
        Memory.overwrite(owner, "SALT32L", null, 0L);
        Memory.overwrite(owner, "REVERSE", null, true);
    }

    /**
     * Gives each constant of an enum a hash that depends on its place alone, not on what has run
     * before. The hashes are far apart, as in any JVM, and a HashMap holds them in their own order.
     */
    static void fixHashes(Class<?> kind) {
        for (Object constant : kind.getEnumConstants()) {
            int place = ((Enum<?>) constant).ordinal();
            int high = (((place + 1) * 0x9E3779B9) >>> 1) / BUCKETS * BUCKETS;
            int low = (place ^ (high >>> 16)) % BUCKETS; // a HashMap folds the upper half in again
            Memory.giveHash(constant, high + low);
        }
    }

    /** Puts all back as at the start of a run, keeping so many bytes of what it prints. */
    static void reset(int seed, int keep) {
        if (screen == null || screen.append("").checkError()) { // as when a run has closed it
            screen = new PrintStream(SCREEN, false, StandardCharsets.UTF_8);
        }
        System.setOut(screen);
        System.setErr(screen);
        System.setIn(KEYBOARD);
        in = out = FileDescriptor.err; // which is the null device: the others are the grader's pipe
        PRINTED.reset();
        room = keep;
        now = REAL ? 0 : EPOCH + seed;
        dice = new Random(0x9E3779B97F4A7C15L * (seed + 1)); // near seeds would start alike
        drew = false;
        threadSeeded = false;
    }

    static String takePrinted() {
        if (PRINTED.size() == 0) {
            return null;
        }
        String text = PRINTED.toString(StandardCharsets.UTF_8);
        PRINTED.reset();
        return text;
    }

    static boolean usedRandom() {
        return drew;
    }

    private static Random draw() {
        drew = true;
        return dice;
    }

    public static double random() {
        return draw().nextDouble();
    }

    public static void shuffle(List<?> list) {
        Collections.shuffle(list, draw());
    }

    public static UUID randomUUID() {
        long version = draw().nextLong() & ~0xF000L | 0x4000L;
        return new UUID(version, draw().nextLong() >>> 2 | Long.MIN_VALUE);
    }

    public static Random newRandom() {
        return new Random(draw().nextLong());
    }

    public static SplittableRandom newSplittableRandom() {
        return new SplittableRandom(draw().nextLong());
    }

    public static SecureRandom newSecureRandom() {
        return new SecureRandom(null, null) {
            private static final long serialVersionUID = 1;

            @Override
            public void nextBytes(byte[] bytes) {
                draw().nextBytes(bytes);
            }
        };
    }

    public static ThreadLocalRandom current() {
        ThreadLocalRandom current = ThreadLocalRandom.current();
        if (!threadSeeded) {
            Memory.overwrite(Thread.class, "threadLocalRandomSeed", Thread.currentThread(), draw().nextLong());
            threadSeeded = true;
        }
        return current;
    }

    public static long currentTimeMillis() {
        drew = true; // it is the usual seed
        return REAL ? System.currentTimeMillis() + now : now++;
    }

    public static long nanoTime() {
        return REAL ? System.nanoTime() + now * 1_000_000 : currentTimeMillis() * 1_000_000;
    }

    /** Moves the clock at once, so that a pause for animation costs the class nothing. */
    public static void sleep(long milliseconds) throws InterruptedException {
        if (REAL && !skipsPauses) {
            Thread.sleep(milliseconds);
            return;
        }
        now += milliseconds;
        slept += Math.min(milliseconds, MOST_SLEEP + 1);
        if (slept > MOST_SLEEP) {
            Runner.stop("wall", "");
        }
    }

    public static void exit(int status) {
        Runner.stop("exit", String.valueOf(status));
    }

    public static void exit(Runtime runtime, int status) {
        exit(status);
    }
}
