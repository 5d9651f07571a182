// modes: default

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.LinkedList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** An uncaught OutOfMemoryError names the leak, and the flags that act on one do so. */
public class OutOfMemoryReportTest {
    static class Session {
        final long[] history = new long[100];
        final String password = "open sesame";
    }

    static class Leak {
        static final Map<Integer, Session> SESSIONS = new HashMap<>();

        public static void main(String[] arguments) {
            List<Session> local = new LinkedList<>();
            try {
                for (int i = 0; ; i++) {
                    if (arguments[0].equals("static")) SESSIONS.put(i, new Session());
                    else local.add(new Session());
                }
            } catch (OutOfMemoryError error) {
                local = null;
                SESSIONS.clear();
                if (!arguments[0].equals("caught")) throw error;
                System.out.println("carried on");
            }
        }
    }

    static Child leak(String how, String... flags) throws Exception {
        return Child.java(Stream.of(flags, new String[] {"-Xmx16m", Leak.class.getName(), how})
                .flatMap(Stream::of).toArray(String[]::new));
    }

    static String path(String... steps) {
        return ("(9\\d|100)% of the bytes in long\\[\\] are held through:\n"
                + "    " + String.join(" \\(\\d+.*\\)\n    ", steps)).replace("OUTER", "OutOfMemoryReportTest\\$");
    }

    public static void main(String[] arguments) throws Exception {
        leak("static").exits(1).omits("sesame").prints(
                "OutOfMemoryError: Java heap space", "^   1: +\\d{5} +\\d{8} +\\[J ",
                path("static OUTERLeak.SESSIONS -> java.util.HashMap", ".table -> java.util.HashMap.Node\\[\\]",
                        "\\[\\] -> java.util.HashMap.Node", ".value -> OUTERSession", ".history -> long\\[\\]"));
        leak("local").exits(1).prints(
                "a local variable of OutOfMemoryReportTest.Leak.main -> java.util.LinkedList \\(1\\)\n"
                + "    .(first|last) -> java.util.LinkedList.Node \\(\\d+, linked to each other\\)\n    .item ");
        leak("static", "-XX:-ExplainOutOfMemoryError").exits(1).omits("held through");
        leak("caught").exits(0).prints("carried on").omits("held through");
        leak("caught", "-XX:+ExitOnOutOfMemoryError").exits(3)
                .prints("^Terminating due to java.lang.OutOfMemoryError: Java heap space$").omits("carried on");

        Path folder = Files.createDirectory(Path.of("my dumps"));
        leak("caught", "-XX:+HeapDumpOnOutOfMemoryError", "-XX:HeapDumpPath=" + folder).exits(0)
                .prints("^Dumping heap to my dumps/java_pid\\d+.hprof", "^Heap dump file created \\[\\d{8} bytes");

        // A limit on the size of files stands in for a full disk.
        Process limited = new ProcessBuilder("sh", "-c", "ulimit -f 1024; exec \"$@\"", "sh",
                System.getProperty("java.home") + "/bin/java", "-Xmx16m", "-XX:+HeapDumpOnOutOfMemoryError",
                "-XX:HeapDumpPath=cut.hprof", "-cp", System.getProperty("java.class.path"),
                Leak.class.getName(), "caught").start();
        Check.matches("^Unable to write cut.hprof: File too large\ncarried on$",
                new String(limited.getInputStream().readAllBytes()));
        Check.that(!Files.exists(Path.of("cut.hprof")), "no partial dump");
    }
}
