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

    public static void main(String[] args) throws Exception {
        runPrograms("100", "-Xbatch -XX:UseAVX=0 -XX:-UseBMI2Instructions");
        // Above 4 GB, a narrow reference is shifted.
        runPrograms("200", "-Xbatch -Xmx5g -XX:+DeoptimizeALot");
        runPrograms("300", "-XX:CICompilerCount=4");
    }
}
