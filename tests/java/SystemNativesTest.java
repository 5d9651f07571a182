// modes: default

import java.time.Instant;
import java.util.Map;

/** What the class library asks the VM about its options and its machine. */
public class SystemNativesTest {
    static class Asserting {
        public static void main(String[] arguments) {
            // Setting any status makes the loader fetch all of the command line's.
            if (arguments.length > 0) ClassLoader.getSystemClassLoader().setPackageAssertionStatus("other", true);
            System.out.println(Asserting.class.desiredAssertionStatus() + " "
                    + Reporting.class.desiredAssertionStatus() + " " + String.class.desiredAssertionStatus());
        }
    }

    static class Reporting {
        public static void main(String[] arguments) {
            System.out.println(Runtime.getRuntime().availableProcessors() + " "
                    + System.getProperty("text", "").chars().boxed().toList());
        }
    }

    static void assertions() throws Exception {
        String main = Asserting.class.getName(), other = Reporting.class.getName();
        Child.java(main).prints("^false false false$");
        Child.java("-esa", main).prints("^false false true$");
        Child.java("-ea", "-da:" + other, main).prints("^true false false$");
        Child.java("-ea", "-da:" + other, main, "fetch").prints("^true false false$");
        Child.java("-ea", "-da:" + main, main, "fetch").prints("^false true false$");
    }

    public static void main(String[] arguments) throws Exception {
        assertions();
        String reporting = Reporting.class.getName();
        Child.java("-XX:ActiveProcessorCount=7", "-Dtext=é€", reporting).prints("^7 \\[233, 8364\\]$");
        Child.run(Map.of("LC_ALL", "C"), "java", "-Dtext=é", reporting).prints("\\[65533, 65533\\]$");

        long before = System.currentTimeMillis();
        long precise = Instant.now().toEpochMilli();
        Check.that(before <= precise && precise <= System.currentTimeMillis(), "the clocks agree");

        Runtime runtime = Runtime.getRuntime();
        Check.that(0 < runtime.freeMemory() && runtime.freeMemory() < runtime.totalMemory()
                && runtime.totalMemory() <= runtime.maxMemory(), "free < total <= max");
    }
}
