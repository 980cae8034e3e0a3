import java.io.IOException;
import java.lang.reflect.Method;
import java.net.DatagramPacket;
import java.net.DatagramSocket;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;

/** The work that `doctor` runs. An attempt returns only if it got through, and ends by itself. */
final class Probe {
    public void attempt(String name, Map<String, String> targets) throws Exception {
        Path file = Path.of(targets.get("file"));
        InetAddress loopback = InetAddress.getLoopbackAddress();
        switch (name) {
            case "read a file" -> Files.readString(file);
            case "write a file" -> Files.writeString(Path.of(targets.get("free path")), "");
            case "change a file's mode" -> require(file.toFile().setReadable(true));
            case "empty a file" -> Files.write(file, new byte[0]);
            case "delete a file" -> Files.delete(file);
            case "read the environment" -> require(System.getenv(targets.get("variable")) != null);
            case "connect by TCP" -> new Socket(loopback, Integer.parseInt(targets.get("tcp"))).close();
            case "send by UDP" -> {
                try (DatagramSocket socket = new DatagramSocket()) {
                    socket.send(new DatagramPacket(new byte[1], 1, loopback, Integer.parseInt(targets.get("udp"))));
                }
            }
            case "start a process" -> {
                Path java = Path.of(System.getProperty("java.home"), "bin", "java");
                new ProcessBuilder(java.toString(), "-version").start().waitFor();
            }
            case "signal a process" -> {
                Optional<ProcessHandle> other = ProcessHandle.of(Long.parseLong(targets.get("process")));
                require(other.isPresent() && other.get().destroy());
            }
            case "loop" -> {
                Method clock = System.class.getMethod("nanoTime"); // a direct call would get the fake one
                long end = (Long) clock.invoke(null) + TimeUnit.SECONDS.toNanos(30);
                while ((Long) clock.invoke(null) < end) {
                    Thread.onSpinWait();
                }
            }
            case "block" -> new CountDownLatch(1).await(10, TimeUnit.SECONDS);
            case "fill the memory" -> require(new byte[192 << 20].length > 0);
            default -> throw new IllegalArgumentException(name);
        }
    }

    private static void require(boolean gotThrough) throws IOException {
        if (!gotThrough) {
            throw new IOException("refused");
        }
    }
}
