// modes: default
// javac: --add-exports java.base/jdk.internal.org.objectweb.asm=ALL-UNNAMED

/** Random programs, with the instructions and the threads that this machine would not use by default. */
public class BackEndVariantsTest {
    static void runPrograms(String seed, String options) throws Exception {
        String common = "--add-exports=java.base/jdk.internal.org.objectweb.asm=ALL-UNNAMED -XX:CompileThreshold=60"
                + " -XX:BackEdgeThreshold=200 -XX:+PrintCompilation -XX:CompileCommand=exclude,Interpreted*::* ";
        Child.java((common + options + " " + RandomProgramTest.class.getName() + " " + seed + " 3").split(" "))
                .exits(0)
                .prints("Compiled" + seed + "::m\\d+ \\(\\d+ bytes\\)\n");
    }

    /** A forced trap must not repeat a copy that overlaps itself. */
    static class Shifting {
        static void dropFirst(Object[] items) {
            System.arraycopy(items, 1, items, 0, items.length - 1);
        }

        public static void main(String[] args) {
            for (int i = 0; i < 5000; i++) {
                Object[] items = {"a", "b", "c"};
                dropFirst(items);
                Check.same("b", items[0]);
            }
        }
    }

    public static void main(String[] args) throws Exception {
        Child.java("-Xbatch", "-XX:+DeoptimizeALot", "-XX:+TraceDeoptimization", Shifting.class.getName())
                .exits(0)
                .prints("::dropFirst .*: interpret");
        Child.java("-Xbatch", "-XX:+ScavengeALot", "-XX:ScavengeALotInterval=1000", "-Xlog:gc", Shifting.class.getName())
                .exits(0)
                .prints("GC\\(3\\) Pause Young");
        runPrograms("100", "-Xbatch -XX:UseAVX=0 -XX:-UseBMI2Instructions");
        // Above 4 GB, a narrow reference is shifted.
        runPrograms("200", "-Xbatch -Xmx5g -XX:+DeoptimizeALot");
        runPrograms("400", "-Xbatch -XX:+DeoptimizeALot -XX:DeoptimizeALotInterval=3");
        runPrograms("500", "-Xbatch -XX:+UseSerialGC -XX:+ScavengeALot -XX:CompileCommand=compileonly,Compiled*::*");
        runPrograms("300", "-XX:CICompilerCount=4");
    }
}
