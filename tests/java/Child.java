import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** A finished run of one of the JDK folder's programs, with its two output streams merged. */
record Child(int status, String output) {
    /** Runs the VM under test, with the test's classes as its default class path. */
    static Child java(String... arguments) throws IOException, InterruptedException {
        return run(Map.of(), "java", arguments);
    }

    static Child run(Map<String, String> environment, String program, String... arguments)
            throws IOException, InterruptedException {
        Process process = start(environment, program, arguments);
        String output = new String(process.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
        return new Child(process.waitFor(), output);
    }

    static Process start(Map<String, String> environment, String program, String... arguments)
            throws IOException {
        List<String> command = new ArrayList<>(List.of(arguments));
        command.add(0, Path.of(System.getProperty("java.home"), "bin", program).toString());
        ProcessBuilder builder = new ProcessBuilder(command).redirectErrorStream(true);
        builder.environment().put("CLASSPATH", System.getProperty("java.class.path"));
        builder.environment().putAll(environment);
        return builder.start();
    }

    Child exits(int expected) {
        if (status != expected)
            throw new AssertionError("expected status " + expected + ", got " + status + ":\n" + output);
        return this;
    }

    Child prints(String... patterns) {
        for (String pattern : patterns) Check.matches(pattern, output);
        return this;
    }

    Child omits(String text) {
        if (output.contains(text)) throw new AssertionError("unexpected " + text + " in:\n" + output);
        return this;
    }
}
