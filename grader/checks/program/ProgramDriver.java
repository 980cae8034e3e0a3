package mazegrader.drivers;

import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.PrintStream;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Map;
import mazegrader.Program;

/** Runs in the student's JVM: runs a class as `java` would, at the terminal that terminal.py describes. */
public final class ProgramDriver {
    private static final int EVERY_READ = 1000; // are noted, and after those only one that follows output
    private static final int ANY_MAIN_SINCE = 25; // the JDK from which main need not be public or static

    private ProgramDriver() {}

    /** Returns the exit status, and whether there is a main that `java` would not run. */
    public static Object run(Program program, Map<String, Object> orders) throws Exception {
        program.setDefaultAssertionStatus(false);
        Method main = mainOf(program.target());
        boolean usual = main.getParameterCount() == 1
                && Modifier.isStatic(main.getModifiers())
                && Modifier.isPublic(main.getModifiers());
        boolean runs = usual || Runtime.version().feature() >= ANY_MAIN_SINCE;
        if (!runs && !(Boolean) orders.get("calls_main")) {
            return List.of(1, true);
        }
        try (FileInputStream input = new FileInputStream("../input");
                FileInputStream direct = new FileInputStream("../input");
                FileOutputStream output = new FileOutputStream("../output");
                FileOutputStream log = new FileOutputStream("../reads")) {
            Screen screen = new Screen(program, output, (Integer) orders.get("most"));
            program.connect(direct.getFD(), output.getFD());
            System.setOut(new PrintStream(screen, true, StandardCharsets.UTF_8));
            System.setIn(new Keyboard(program, input.readAllBytes(), screen, log));
            Object[] arguments = {((List<?>) orders.get("arguments")).toArray(new String[0])};
            Object object = Modifier.isStatic(main.getModifiers()) ? null : Program.make(program.target());
            main.setAccessible(true);
            main.invoke(object, main.getParameterCount() == 1 ? arguments : new Object[0]);
            program.awaitThreads();
        }
        return List.of(0, false);
    }

    /** Uses what most programs do, to see which classes that loads. */
    public static void warmUp(Program program) {
        java.util.Scanner typed = new java.util.Scanner("1 2.5 a\nb");
        String text = String.format("%d %.2f %5s%n", typed.nextInt(), typed.nextDouble(), typed.nextLine());
        List.of(text.split("\\s+")).stream().map(String::trim).sorted().forEach(word -> word.matches("[a-z]+"));
        new java.text.DecimalFormat("0.00").format(0.5);
    }

    private static Method mainOf(Class<?> kind) throws NoSuchMethodException {
        for (Class<?>[] parameters : new Class<?>[][] {{String[].class}, {}}) {
            for (Class<?> owner = kind; owner != null; owner = owner.getSuperclass()) {
                try {
                    return owner.getDeclaredMethod("main", parameters);
                } catch (NoSuchMethodException notHere) {
                    // It may be inherited, or take nothing.
                }
            }
        }
        throw new NoSuchMethodException("it has no `public static void main(String[] args)`");
    }

    private static final class Screen extends OutputStream {
        private final Program program;
        private final OutputStream file;
        private final int most;
        int size;

        Screen(Program program, OutputStream file, int most) {
            this.program = program;
            this.file = file;
            this.most = most;
        }

        @Override
        public void write(int next) throws IOException {
            write(new byte[] {(byte) next}, 0, 1);
        }

        @Override
        public void write(byte[] data, int start, int count) throws IOException {
            file.write(data, start, count);
            size += count;
            if (size > most) {
                program.stop("flood");
            }
        }
    }

    /** Gives a line at a time, or to a Scanner a word, so that each prompt comes before its read. */
    private static final class Keyboard extends InputStream {
        private final byte[] typed;
        private final Screen screen;
        private final OutputStream log;
        private final boolean byWords;
        private final boolean asked; // for what is available; a reader that knew would take it all
        private int at;
        private int reads;
        private int sizeAtLast = -1;
        private boolean closed;

        Keyboard(Program program, byte[] typed, Screen screen, OutputStream log) {
            this.typed = typed;
            this.screen = screen;
            this.log = log;
            byWords = program.mentions("java/util/Scanner");
            asked = program.mentions("\0\5ready") || program.mentions("\0\11available");
        }

        @Override
        public void close() {
            closed = true;
        }

        @Override
        public int available() {
            return asked ? typed.length - at : 0;
        }

        @Override
        public int read() throws IOException {
            byte[] one = new byte[1];
            return read(one, 0, 1) < 0 ? -1 : one[0] & 255;
        }

        @Override
        public synchronized int read(byte[] buffer, int start, int most) throws IOException {
            if (closed) {
                log.write("closed\n".getBytes(StandardCharsets.US_ASCII));
                throw new IOException("Stream closed");
            }
            int count = 0;
            while (count < most && at < typed.length) {
                byte next = buffer[start + count++] = typed[at++];
                if (next == '\n' || (byWords && next == ' ')) {
                    break;
                }
            }
            if (most > 0 && (++reads < EVERY_READ || screen.size > sizeAtLast)) {
                sizeAtLast = screen.size;
                log.write((screen.size + " 0 " + at + "\n").getBytes(StandardCharsets.US_ASCII));
            }
            return count == 0 && most > 0 ? -1 : count;
        }
    }
}
