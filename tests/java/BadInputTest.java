// modes: default

import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.jar.Attributes;
import java.util.jar.JarEntry;
import java.util.jar.JarOutputStream;
import java.util.jar.Manifest;

/** A missing or damaged program gets the error that HotSpot gives, and exit status 1. */
public class BadInputTest {
    static final String NAME = "BadInputTest$Program";

    static class Program {
        public static void main(String[] arguments) {
            System.out.println("ran");
        }
    }

    static class NoMain {}

    static Child runClass(String name, byte[] bytes) throws Exception {
        Files.write(Path.of(name + ".class"), bytes);
        return Child.java("-cp", ".", name);
    }

    static byte[] patched(byte[] bytes, int at, int value) {
        byte[] copy = bytes.clone();
        copy[at] = (byte) value;
        return copy;
    }

    static void damagedClasses(byte[] good) throws Exception {
        runClass(NAME, good).exits(0).prints("^ran$");
        for (int length : new int[] {0, 9, good.length / 2, good.length - 1})
            runClass(NAME, Arrays.copyOf(good, length)).exits(1)
                    .prints("ClassFormatError: Truncated class file");
        runClass(NAME, Arrays.copyOf(good, good.length + 1)).exits(1)
                .prints("ClassFormatError: Extra bytes at the end of class file");
        runClass(NAME, patched(good, 0, 0)).exits(1).prints("ClassFormatError: Incompatible magic value");
        runClass(NAME, patched(good, 7, 99)).exits(1)
                .prints("UnsupportedClassVersionError: .*class file version 99\\.0");
        runClass("Other", good).exits(1).prints("NoClassDefFoundError: .*wrong name");

        // The `return` after println's invokevirtual becomes an `ireturn`.
        int at = good.length - 1;
        while (good[at] != (byte) 0xb1 || good[at - 3] != (byte) 0xb6) at--;
        runClass(NAME, patched(good, at, 0xac)).exits(1).prints("VerifyError").omits("\nran");
    }

    static void damagedJars(byte[] good) throws Exception {
        Path jar = Path.of("program.jar");
        Manifest manifest = new Manifest();
        manifest.getMainAttributes().put(Attributes.Name.MANIFEST_VERSION, "1.0");
        manifest.getMainAttributes().put(Attributes.Name.MAIN_CLASS, NAME);
        try (OutputStream file = Files.newOutputStream(jar);
                JarOutputStream out = new JarOutputStream(file, manifest)) {
            out.putNextEntry(new JarEntry(NAME + ".class"));
            out.write(good);
        }
        Child.java("-jar", "program.jar").exits(0).prints("^ran$");
        Child.java("-jar", "absent.jar").exits(1).prints("Unable to access jarfile absent.jar");

        byte[] whole = Files.readAllBytes(jar);
        Files.write(jar, Arrays.copyOf(whole, whole.length / 2));
        Child.java("-jar", "program.jar").exits(1).prints("Invalid or corrupt jarfile");
        runsNothingFrom(jar);

        Arrays.fill(whole, whole.length / 2, whole.length / 2 + 40, (byte) 0xff);
        Files.write(jar, whole);
        runsNothingFrom(jar);
    }

    static void runsNothingFrom(Path jar) throws Exception {
        Child.java("-cp", jar.toString(), NAME).exits(1).prints("^Error: .* main class");
        Child.java("-Xbootclasspath/a:" + jar, "-cp", "absent", NAME).exits(1).prints("^Error: .* main class");
    }

    public static void main(String[] arguments) throws Exception {
        Child.java("Absent").exits(1)
                .prints("Could not find or load main class Absent", "ClassNotFoundException: Absent");
        Child.java(NoMain.class.getName()).exits(1).prints("Main method not found");
        Child.java("--add-modules", "absent", NAME).exits(1).prints("Module absent not found");

        byte[] good = ClassLoader.getSystemResourceAsStream(NAME + ".class").readAllBytes();
        damagedClasses(good);
        damagedJars(good);
    }
}
