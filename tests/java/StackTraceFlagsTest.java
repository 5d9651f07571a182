// modes: default

/** The flags that shape stack traces. */
public class StackTraceFlagsTest {
    static final int DEPTH = 1500;

    static class Program {
        static Throwable below(int depth) {
            return depth == 1 ? new Throwable() : below(depth - 1);
        }

        public static void main(String[] arguments) {
            java.util.function.IntFunction<Throwable> throughHiddenFrame = Program::below;
            StackTraceElement[] trace = throughHiddenFrame.apply(DEPTH).getStackTrace();
            System.out.println(trace.length + (trace.length == 0 ? "" : " " + trace[trace.length - 1].getMethodName()));
        }
    }

    static void expect(String output, String... flags) throws Exception {
        String[] command = java.util.Arrays.copyOf(flags, flags.length + 1);
        command[flags.length] = Program.class.getName();
        Child.java(command).exits(0).prints("^" + output + "$");
    }

    public static void main(String[] arguments) throws Exception {
        expect("7 below", "-XX:MaxJavaStackTraceDepth=7");
        expect(DEPTH + 1 + " main", "-XX:MaxJavaStackTraceDepth=0");
        expect(DEPTH + 2 + " main", "-XX:MaxJavaStackTraceDepth=0", "-XX:+UnlockDiagnosticVMOptions", "-XX:+ShowHiddenFrames");
        expect("0", "-XX:-StackTraceInThrowable");
    }
}
