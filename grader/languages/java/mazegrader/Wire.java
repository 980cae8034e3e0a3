package mazegrader;

import java.io.ByteArrayOutputStream;
import java.io.FileDescriptor;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.lang.reflect.Field;
import java.nio.charset.StandardCharsets;
import java.util.Collections;
import java.util.List;

/** The child's end of the pipe: one JSON value a line, as the architecture page describes. */
final class Wire {
    private final FileInputStream requests;
    private final FileOutputStream answers;
    private final byte[] buffer = new byte[1 << 13];
    private final ByteArrayOutputStream line = new ByteArrayOutputStream();

    /** Takes the standard streams for itself, so that nothing that is printed can reach them. */
    Wire() throws ReflectiveOperationException {
        requests = new FileInputStream(takeOver(FileDescriptor.in));
        answers = new FileOutputStream(takeOver(FileDescriptor.out));
    }

    private static FileDescriptor takeOver(FileDescriptor standard)
            throws ReflectiveOperationException {
        FileDescriptor ours = new FileDescriptor();
        for (String name : List.of("fd", "handle")) {
            Field field = FileDescriptor.class.getDeclaredField(name);
            field.setAccessible(true);
            field.set(ours, field.get(standard));
            field.set(standard, field.get(FileDescriptor.err)); // which is the null device
        }
        return ours;
    }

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
