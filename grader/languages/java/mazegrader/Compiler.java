package mazegrader;

import com.sun.source.util.JavacTask;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.StringWriter;
import java.net.URI;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import javax.tools.Diagnostic;
import javax.tools.DiagnosticCollector;
import javax.tools.FileObject;
import javax.tools.ForwardingJavaFileManager;
import javax.tools.JavaCompiler;
import javax.tools.JavaFileManager;
import javax.tools.JavaFileObject;
import javax.tools.SimpleJavaFileObject;
import javax.tools.StandardLocation;
import javax.tools.ToolProvider;

/**
 * Compiles in memory, for a whole class of students. It never runs their code.
 *
 * <p>A request is {@code ["compile", roots, sources, fileOfClass, classes]}. Only the root files
 * and what they use are compiled. The answer has {@code classes} and {@code errors}. With "survey"
 * in place of "compile", it has the {@code uses} in the root files and no classes.
 */
final class Compiler extends ForwardingJavaFileManager<JavaFileManager> {
    private static final List<String> OPTIONS = List.of(
            "-proc:none", "-g", "-nowarn", "-Xlint:none", "-Xprefer:source", "-XDstringConcat=inline",
            "-Xmaxerrs", "1000");

    private final List<Held> inputs = new ArrayList<>();
    private final List<Held> outputs = new ArrayList<>();

    private Compiler(JavaFileManager disk) {
        super(disk);
    }

    public static void main(String[] arguments) throws IOException {
        Wire wire = new Wire();
        System.setOut(System.err);
        JavaCompiler javac = ToolProvider.getSystemJavaCompiler();
        JavaFileManager disk = javac.getStandardFileManager(null, Locale.ROOT, null);
        while (true) {
            List<?> request = wire.receive();
            wire.reply(new Compiler(disk).compile(
                    javac,
                    request.get(0).equals("survey"),
                    (List<?>) request.get(1),
                    (Map<?, ?>) request.get(2),
                    (Map<?, ?>) request.get(3),
                    (Map<?, ?>) request.get(4)));
        }
    }

    private Object compile(
            JavaCompiler javac,
            boolean surveying,
            List<?> roots,
            Map<?, ?> sources,
            Map<?, ?> fileOfClass,
            Map<?, ?> classes)
            throws IOException {
        fileOfClass.forEach((name, path) -> inputs.add(source(name, path, sources)));
        classes.forEach((name, encoded) -> {
            Held file = new Held((String) name, "", JavaFileObject.Kind.CLASS, "");
            file.bytes.writeBytes(Base64.getDecoder().decode((String) encoded));
            inputs.add(file);
        });
        Map<Object, Object> classOfFile = new HashMap<>(); // for a file that does not name its class
        fileOfClass.forEach((name, path) -> classOfFile.put(path, name));
        List<Held> units = roots.stream()
                .map(path -> source(classOfFile.getOrDefault(path, "Root"), path, sources))
                .toList();
        DiagnosticCollector<JavaFileObject> diagnostics = new DiagnosticCollector<>();
        List<Object> errors = new ArrayList<>();
        List<Object> uses = new ArrayList<>();
        boolean compiled = false;
        String failure = "it is too large or too deeply nested for the compiler";
        try {
            JavacTask task = (JavacTask) javac.getTask(new StringWriter(), this, diagnostics, OPTIONS, null, units);
            if (surveying) {
                uses = Survey.of(task);
            }
            compiled = surveying || task.call();
        } catch (RuntimeException | StackOverflowError | OutOfMemoryError thrown) {
            if (!(thrown instanceof VirtualMachineError || thrown.getCause() instanceof VirtualMachineError)) {
                throw thrown; // which ends this process: it is no fault of the student's
            }
        }
        for (Diagnostic<? extends JavaFileObject> found : diagnostics.getDiagnostics()) {
            if (found.getKind() == Diagnostic.Kind.ERROR && errors.size() < 500) {
                String path = found.getSource() instanceof Held file ? file.path : "";
                String text = found.getMessage(Locale.ROOT);
                text = text.substring(0, Math.min(text.length(), 400));
                errors.add(List.of(path, (int) found.getLineNumber(), (int) found.getPosition(), found.getCode(), text));
            }
        }
        if (!compiled && errors.isEmpty()) {
            errors.add(List.of("", 0, 0, "", failure));
        }
        Map<String, Object> made = new HashMap<>();
        for (Held file : compiled ? outputs : List.<Held>of()) {
            made.put(file.name, List.of(file.path, Base64.getEncoder().encodeToString(file.bytes.toByteArray())));
        }
        return Map.of("classes", made, "errors", errors, "uses", uses);
    }

    private static Held source(Object name, Object path, Map<?, ?> sources) {
        return new Held((String) name, (String) path, JavaFileObject.Kind.SOURCE, (String) sources.get(path));
    }

    @Override
    public boolean hasLocation(Location location) {
        return location == StandardLocation.SOURCE_PATH || super.hasLocation(location);
    }

    @Override
    public Iterable<JavaFileObject> list(
            Location location, String packageName, Set<JavaFileObject.Kind> kinds, boolean recurse)
            throws IOException {
        boolean sources = location == StandardLocation.SOURCE_PATH;
        if (!sources && location != StandardLocation.CLASS_PATH) {
            return super.list(location, packageName, kinds, recurse);
        }
        List<JavaFileObject> files = new ArrayList<>();
        for (Held file : inputs) {
            String own = file.name.substring(0, Math.max(0, file.name.lastIndexOf('.')));
            if (own.equals(packageName) && sources == (file.getKind() == JavaFileObject.Kind.SOURCE)) {
                files.add(file);
            }
        }
        if (!sources) {
            super.list(location, packageName, kinds, recurse).forEach(files::add);
        }
        return files;
    }

    @Override
    public String inferBinaryName(Location location, JavaFileObject file) {
        return file instanceof Held held ? held.name : super.inferBinaryName(location, file);
    }

    @Override
    public boolean isSameFile(FileObject one, FileObject other) {
        return one == other;
    }

    @Override
    public JavaFileObject getJavaFileForOutput(
            Location location, String name, JavaFileObject.Kind kind, FileObject sibling) {
        Held file = new Held(name, ((Held) sibling).path, kind, "");
        outputs.add(file);
        return file;
    }

    /** A source or class file in memory. */
    private static final class Held extends SimpleJavaFileObject {
        final String name; // of its class
        final String path; // of its source, as the student has it
        final String text;
        final ByteArrayOutputStream bytes = new ByteArrayOutputStream();

        Held(String name, String path, Kind kind, String text) {
            super(URI.create("memory:///" + simple(name) + kind.extension), kind);
            this.name = name;
            this.path = path;
            this.text = text;
        }

        private static String simple(String name) {
            return name.substring(name.lastIndexOf('.') + 1).replaceAll("[^\\w$]", "_");
        }

        @Override
        public String getName() {
            return path;
        }

        /** A course platform may rename a file, so any name will do for a public class. */
        @Override
        public boolean isNameCompatible(String simpleName, Kind kind) {
            return !simpleName.endsWith("-info");
        }

        @Override
        public CharSequence getCharContent(boolean ignoreErrors) {
            return text;
        }

        @Override
        public InputStream openInputStream() {
            return new ByteArrayInputStream(bytes.toByteArray());
        }

        @Override
        public OutputStream openOutputStream() {
            return bytes;
        }
    }
}
