// javac: --add-exports java.base/jdk.internal.org.objectweb.asm=ALL-UNNAMED
// flags: --add-exports=java.base/jdk.internal.org.objectweb.asm=ALL-UNNAMED
// modes: default
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;

/** -Xbootclasspath/a, --patch-module and the log of loaded classes. */
public class BootPathTest {
    static class Probe {
        public static void main(String[] names) {
            for (String name : names) {
                try {
                    Class<?> found = Class.forName(name, false, null);
                    System.out.println(name.concat(" in ").concat(String.valueOf(found.getModule().getName())));
                } catch (ClassNotFoundException | LinkageError error) {
                    System.out.println(error);
                }
            }
        }
    }

    static void write(String folder, String name, byte[] bytes) throws IOException {
        Path file = Path.of(folder, name + ".class");
        Files.createDirectories(file.getParent());
        Files.write(file, bytes);
    }

    /** The VM reads all but the first class of such a package from the image by itself. */
    static void otherLoadersOfTheJdk() throws Exception {
        Class<?> first = Class.forName("java.sql.Date"), second = Class.forName("java.sql.Time");
        Check.same(ClassLoader.getPlatformClassLoader(), second.getClassLoader());
        Check.same(first.getProtectionDomain(), second.getProtectionDomain());
        Check.same(first.getPackage(), second.getPackage());
        Check.same(second, ClassLoader.getSystemClassLoader().loadClass("java.sql.Time"));
        Check.equal("jrt:/java.sql", second.getProtectionDomain().getCodeSource().getLocation().toString());
        Check.thrown(ClassNotFoundException.class, () -> Class.forName("java.sql.Missing"));
    }

    public static void main(String[] arguments) throws Exception {
        otherLoadersOfTheJdk();
        write("folder", "p/A", new ClassMaker("p/A").bytes());
        write("folder", "p/Cut", Arrays.copyOf(new ClassMaker("p/Cut").bytes(), 20));
        write("folder", "java/lang/Intruder", new ClassMaker("java/lang/Intruder").bytes());
        write("patch", "java/lang/Patch", new ClassMaker("java/lang/Patch").bytes());
        Files.writeString(Path.of("corrupt.jar"), "not a jar");
        try (var jar = new ZipOutputStream(Files.newOutputStream(Path.of("boot.jar")))) {
            jar.putNextEntry(new ZipEntry("q/B.class"));
            jar.write(new ClassMaker("q/B", "p/A").bytes());
        }
        Child.java("-Xbootclasspath/a:missing:corrupt.jar:folder:boot.jar", "--patch-module=java.base=patch",
                "-verbose:class", "BootPathTest$Probe", "q.B", "p.Cut", "java.lang.Intruder", "java.lang.Patch")
                .exits(0)
                .prints("\\[class,load *\\] java.lang.Object source: jrt:/java.base$", "p.A source: folder$",
                        "q.B source: .*boot.jar$", "^q.B in null$", "^java.lang.ClassFormatError: Truncated class file$",
                        "^java.lang.ClassNotFoundException: java/lang/Intruder$", "^java.lang.Patch in java.base$");

        Child.java("-XX:MaxMetaspaceSize=2m", "-Xshare:off", "-version").exits(1).prints("MaxMetaspaceSize is too small");

        write("classes", "Odd", new ClassMaker("Odd").field(0, "a;b", "I").bytes());
        Child.java("-cp", "classes", "Odd").exits(1).prints("ClassFormatError: Illegal field name");
    }
}
