package mazegrader;

import java.io.ByteArrayOutputStream;
import java.io.FileDescriptor;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.Collections;
import java.util.List;

/** The child's end of the pipe: one JSON value a line, as the architecture page describes. */
final class Wire {
    private final FileInputStream requests = new FileInputStream(FileDescriptor.in);
    private final FileOutputStream answers = new FileOutputStream(FileDescriptor.out);
    private final byte[] buffer = new byte[1 << 13];
    private final ByteArrayOutputStream line = new ByteArrayOutputStream();

    /** Returns the next request, or ends the process if the grader has gone. */
    List<?> receive() throws IOException {
        line.reset();
        int count;
        do {
            count = requests.read(buffer);
            if (count < 0) {
                Runtime.getRuntime().halt(0);
            }
            line.write(buffer, 0, count);
        } while (buffer[count - 1] != '\n');
        return (List<?>) Json.parse(line.toString(StandardCharsets.ISO_8859_1));
    }

    void reply(Object answer) {
        send(Collections.singletonList(answer));
    }

    synchronized void send(Object message) {
        StringBuilder text = new StringBuilder();
        Json.write(message, text);
        try {
            answers.write(text.append('\n').toString().getBytes(StandardCharsets.ISO_8859_1));
        } catch (IOException graderHasGone) {
            Runtime.getRuntime().halt(0);
        }
    }
}
