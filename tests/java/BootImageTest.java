// modes: default
import java.lang.module.ModuleDescriptor;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.*;
import java.util.spi.ToolProvider;
import java.util.stream.Stream;

/** A start from the boot image gives the same modules as a plain one, and a bad image costs only time. */
public class BootImageTest {
    static void describe() throws Exception {
        TreeSet<String> lines = new TreeSet<>();
        Module own = BootImageTest.class.getModule();
        for (Module module : ModuleLayer.boot().modules()) {
            ClassLoader loader = module.getClassLoader();
            for (String name : module.getPackages())
                lines.add(module + (loader == null ? " boot " : loader.getName()) + name
                        + module.isExported(name) + module.isOpen(name, own));
            for (ModuleDescriptor.Requires requires : module.getDescriptor().requires())
                lines.add(module + requires.name() + requires.modifiers().contains(ModuleDescriptor.Requires.Modifier.TRANSITIVE));
        }
        Check.same(ModuleLayer.empty(), ModuleLayer.boot().parents().get(0));
        Check.equal("java.sql", java.sql.Date.class.getModule().getName());
        Check.that(ToolProvider.findFirst("javac").isPresent(), "services are bound");
        Check.thrown(IllegalAccessException.class, () -> Class.forName("jdk.internal.misc.VM").getMethod("isBooted").invoke(null));
        System.out.println("modules " + lines.size() + " " + lines.toString().hashCode());
    }

    /** A JDK folder like the one under test, but with no image. */
    static String homeWithoutImage() throws Exception {
        Path from = Path.of(System.getProperty("java.home")), to = Path.of("home").toAbsolutePath();
        try (Stream<Path> paths = Files.walk(from)) {
            for (Path path : paths.filter(each -> !each.endsWith("boot.image")).toList())
                Files.copy(path, to.resolve(from.relativize(path)), java.nio.file.LinkOption.NOFOLLOW_LINKS,
                        StandardCopyOption.COPY_ATTRIBUTES);
        }
        return to.resolve("bin/java").toString();
    }

    static String expected;

    static Child run(String java, String cache, String... options) throws Exception {
        List<String> arguments = new ArrayList<>(List.of(options));
        arguments.addAll(List.of("-Xlog:cds", "BootImageTest", "describe"));
        return Child.run(Map.of("XDG_CACHE_HOME", cache), java, arguments.toArray(String[]::new)).exits(0).prints(expected);
    }

    public static void main(String[] args) throws Exception {
        if (args.length > 0) {
            describe();
            return;
        }
        expected = "^" + Child.java("-Xshare:off", "-Xlog:cds", "BootImageTest", "describe").omits("image").output().strip() + "$";
        String cache = Path.of("cache").toAbsolutePath().toString();
        run("java", cache).prints("Using the boot image .*server/boot.image");
        run("java", cache, "-XX:-UseCompressedOops", "-XX:GCStressInterval=3000", "-XX:+VerifyAfterGC").prints("Using");
        run("java", cache, "--add-reads=java.sql=ALL-UNNAMED").omits("image");

        String java = Path.of(System.getProperty("java.home"), "bin").relativize(Path.of(homeWithoutImage())).toString();
        run(java, "/proc/none").prints("Cannot write a boot image: No such file");
        run(java, cache).prints("Wrote");
        run(java, cache).prints("Using");
        Path image;
        try (Stream<Path> files = Files.list(Path.of(cache, "tenure"))) {
            image = files.findFirst().orElseThrow();
        }
        byte[] bytes = Files.readAllBytes(image);
        Check.that(!new String(bytes, "ISO-8859-1").contains("BootImageTest"), "nothing of the program");
        Files.setPosixFilePermissions(image, PosixFilePermissions.fromString("rw-rw-rw-"));
        run(java, cache).omits("Using").prints("Wrote");
        Files.write(image, Arrays.copyOf(bytes, bytes.length / 2));
        run(java, cache).omits("Using");
        for (int at : new int[] {0, bytes.length / 2}) { // made for another JDK; damaged
            bytes[at] ^= 1;
            Files.write(image, bytes);
            run(java, cache).omits("Using");
            bytes[at] ^= 1;
        }
    }
}
