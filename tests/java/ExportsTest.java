// modes: default

import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The JDK's libraries bind at once, so one that imports a name that the VM lacks cannot load. */
public class ExportsTest {
    static final Pattern IMPORT = Pattern.compile("\0((?:JVM_[A-Z][A-Za-z]*[a-z]|jio_)\\w*)(?=\0)");

    static native boolean isExported(String name);

    public static void main(String[] arguments) throws Exception {
        System.loadLibrary("ExportsTest");
        Set<String> names = new TreeSet<>();
        for (String library : "java verify zip net nio jimage management management_ext rmi".split(" ")) {
            Path path = Path.of(System.getProperty("java.home"), "lib", System.mapLibraryName(library));
            Matcher found = IMPORT.matcher(Files.readString(path, StandardCharsets.ISO_8859_1));
            while (found.find()) names.add(found.group(1));
        }
        Check.that(names.size() > 170, "the libraries' imports, not " + names);
        Check.that(!isExported("JVM_NoSuchFunction"), "a look-up that can fail");
        names.removeIf(ExportsTest::isExported);
        Check.equal(Set.of(), names);
    }
}
