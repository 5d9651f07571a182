// modes: default
// javac: --add-exports java.base/jdk.internal.org.objectweb.asm=ALL-UNNAMED
// flags: --add-exports java.base/jdk.internal.org.objectweb.asm=ALL-UNNAMED
// flags: -Xbatch -XX:CompileThreshold=60 -XX:BackEdgeThreshold=200 -XX:CompileCommand=compileonly,Compiled*::m*
// flags: -XX:+DeoptimizeALot -XX:DeoptimizeALotInterval=23 -XX:+UseSerialGC -Xmn2m -XX:+ScavengeALot

/** Random programs again, with guards failing in turn and a collection at every poll of compiled code. */
public final class RandomDeoptimizationTest {
    public static void main(String[] arguments) throws ReflectiveOperationException {
        RandomProgramTest.main(new String[] {"100", "2"});
    }
}
