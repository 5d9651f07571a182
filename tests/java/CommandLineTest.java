// modes: default

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;

/** Options, from each of their sources, and the errors for bad ones. */
public class CommandLineTest {
    static final String SHOW = "CommandLineTest$Show";

    static class Show {
        public static void main(String[] keys) {
            for (String key : keys) System.out.println(key + "=" + System.getProperty(key));
            System.out.println("own assertions " + Show.class.desiredAssertionStatus());
            System.out.println("list assertions " + java.util.List.class.desiredAssertionStatus());
        }
    }

    static void refuses(String option, String... patterns) throws Exception {
        Child.java(option, SHOW).exits(1).prints(patterns).omits("own assertions");
    }

    static void errors() throws Exception {
        refuses("-XX:+UseTLAX", "^Unrecognized VM option 'UseTLAX'$", "Did you mean '\\(\\+/-\\)UseTLAB'");
        refuses("-XX:survivorratio=4", "Did you mean 'SurvivorRatio=<value>'");
        refuses("-XX:MaxTenuringThreshold=17", "range \\[ 0 \\.\\.\\. 16 \\]", "nearest valid value is 16");
        refuses("-XX:NewRatio=two", "'two' is not a valid uintx", "^Improperly specified VM option 'NewRatio=two'");
        refuses("-XX:UseTLAB", "Missing \\+/- setting for VM option 'UseTLAB'");
        refuses("-XX:+NewRatio", "Unexpected \\+/- setting in VM option 'NewRatio'");
        refuses("-Xmx1q", "^Invalid maximum heap size: -Xmx1q$");
        refuses("-Xmx99999999999t", "^Invalid maximum heap size");
        refuses("-Xss100k", "too small. Specify at least \\d+k");
        refuses("-Xinte", "^Unrecognized option: -Xinte$", "Did you mean '-Xint'");
        refuses("-Xlog:gc+haep", "Invalid tag 'haep'. Did you mean 'heap'");
        refuses("-Xlog:gc:absent/gc.log", "absent/gc.log': No such file");
        refuses("-XX:VMOptionsFile=absent", "'absent': No such file");
        refuses("-XX:VMOptionsFile=/dev/zero", "File too large");
        refuses("-XX:StartFlightRecording=filename=a.jfr", "no Flight Recorder");
        refuses("-Djava.ext.dirs=lib", "is not supported");
        Child.java("-Djava.ext.dirs=", "-Djava.endorsed.dirs=\"\"", SHOW).exits(0);
        refuses("-agentlib:jdwp", "no native ones");
        Child.java("-XX:+Absent", "-Xabsent", "-XX:+IgnoreUnrecognizedVMOptions", SHOW).exits(0).omits("bsent");
        Child.java("-XX:+UseStringDeduplication", SHOW).exits(0)
                .prints("warning: Ignoring -XX:\\+UseStringDeduplication: it has no effect");
    }

    static void sources() throws Exception {
        Files.writeString(Path.of("flags"), "# a comment\r\nNewRatio=3 SurvivorRatio=3\r\n-UseTLAB\r\n");
        Files.writeString(Path.of("my options"), "\ufeff-Dfile='a b'\r\n-XX:TargetSurvivorRatio=60\r\n");
        Child.run(Map.of("JAVA_TOOL_OPTIONS", "-Da=tool -Db=tool -Dc=tool -XX:SurvivorRatio=4",
                                "_JAVA_OPTIONS", "\"-Dc=last word\""),
                        "java", "-Db=line", "-Dc=line", "-Dempty", "-Dd=x=%s", "-XX:Flags=flags",
                        "-XX:VMOptionsFile=my options", "-Xss300k", "-XX:+PrintFlagsFinal",
                        SHOW, "a", "b", "c", "d", "empty", "file")
                .exits(0)
                .prints("^Picked up JAVA_TOOL_OPTIONS: -Da=tool", "^a=tool$", "^b=line$", "^c=last word$",
                        "^d=x=%s$", "^empty=$", "^file=a b$", " NewRatio += 3 .*\\{config file\\}",
                        " UseTLAB += false ", " SurvivorRatio += 4 .*\\{environment\\}",
                        " TargetSurvivorRatio += 60 ", " ThreadStackSize += 300 .*\\{command line\\}",
                        " MaxHeapSize += [1-9]\\d+ .*\\{ergonomic\\}");
        Child.run(Map.of("JAVA_TOOL_OPTIONS", "-Da='b"), "java", SHOW).exits(1)
                .prints("Unmatched quote in JAVA_TOOL_OPTIONS");
        Files.writeString(Path.of("loop"), "-XX:VMOptionsFile=loop");
        refuses("-XX:VMOptionsFile=loop", "may not name another");
        Child.java("-Djava.vm.name=Other", SHOW, "java.vm.name").prints("^java.vm.name=Tenure");
    }

    static void assertions(boolean own, boolean list, String... options) throws Exception {
        String[] arguments = java.util.Arrays.copyOf(options, options.length + 1);
        arguments[options.length] = SHOW;
        Child.java(arguments).exits(0).prints("own assertions " + own, "list assertions " + list);
    }

    static void logs() throws Exception {
        Child.java("-verbose:class", SHOW).exits(0)
                .prints("^\\[\\d+\\.\\d{3}s\\]\\[info\\]\\[class,load\\] java.lang.Object source: ");
        Child.java("-Xlog:gc:file=gc.log:tags", SHOW).exits(0).omits("Using");
        Check.matches("^\\[gc\\] Using ", Files.readString(Path.of("gc.log")));
        Child.java("-Xloggc:old.log", "-XX:+PrintGCDetails", SHOW).exits(0).omits("Heap");
        Check.matches("^Heap$", Files.readString(Path.of("old.log")));
        Child.java("-Xloggc:turn.log", "-XX:+PrintGCDetails", "-XX:+UseGCLogFileRotation",
                "-XX:NumberOfGCLogFiles=1", "-XX:GCLogFileSize=1", SHOW).exits(0).omits("Ignoring");
        Check.matches("Metaspace", Files.readString(Path.of("turn.log.0")));
        Child.java("-XX:MaxRAM=1g", "-XX:MaxRAMFraction=2", "-XX:+PrintCommandLineFlags", SHOW).exits(0)
                .prints("-XX:MaxHeapSize=536870912 ");
        Child.java("-Xlog:help", SHOW).exits(0).prints("^  gc\\+heap\\+exit$").omits("own assertions");
    }

    public static void main(String[] arguments) throws Exception {
        errors();
        sources();
        logs();
        assertions(false, false);
        assertions(true, false, "-ea");
        assertions(false, true, "-esa");
        assertions(true, true, "-ea:...", "-ea:java...");
        assertions(false, false, "-da:" + SHOW, "-ea", "-da:java.util...", "-ea:java...");
        assertions(false, true, "-da:java.util.List", "-ea:java.util.List", "-da:java.util...");
    }
}
