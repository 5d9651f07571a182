import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.jar.Attributes;
import java.util.jar.JarEntry;
import java.util.jar.JarOutputStream;
import java.util.jar.Manifest;

/** Writes jars into the test's folder. */
final class Jars {
    private Jars() {}

    /** Each attribute is "Name: value". */
    static String write(String path, Map<String, byte[]> classes, String... attributes) throws IOException {
        Manifest manifest = new Manifest();
        manifest.getMainAttributes().put(Attributes.Name.MANIFEST_VERSION, "1.0");
        for (String attribute : attributes) {
            String[] parts = attribute.split(": ");
            manifest.getMainAttributes().putValue(parts[0], parts[1]);
        }
        try (JarOutputStream jar = new JarOutputStream(Files.newOutputStream(Path.of(path)), manifest)) {
            for (var entry : classes.entrySet()) {
                jar.putNextEntry(new JarEntry(entry.getKey() + ".class"));
                jar.write(entry.getValue());
            }
        }
        return Path.of(path).toAbsolutePath().toString();
    }

    static byte[] classFile(Class<?> type) throws IOException {
        try (var in = ClassLoader.getSystemResourceAsStream(type.getName().replace('.', '/') + ".class")) {
            return in.readAllBytes();
        }
    }
}
