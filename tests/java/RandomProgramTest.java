// modes: default compiled wide stress
// stress: 5000
// javac: --add-exports java.base/jdk.internal.org.objectweb.asm=ALL-UNNAMED
// flags: --add-exports java.base/jdk.internal.org.objectweb.asm=ALL-UNNAMED
// flags: -Xbatch -XX:CompileThreshold=60 -XX:BackEdgeThreshold=200 -XX:+VerifyIR
// flags: -XX:CompileCommand=compileonly,Compiled*::m* -XX:CompileCommand=compileonly,RandomProgram$*::*
// flags: -XX:CompileCommand=compileonly,java.lang.Math::* -XX:CompileCommand=compileonly,java.lang.Integer::*
// flags: -XX:CompileCommand=compileonly,java.util.Arrays::*
import java.lang.invoke.MethodHandles;
import java.util.Random;

/**
 * Runs random programs interpreted and compiled, and compares all that they do. The first inputs are tame, so that
 * the compiler speculates; the later ones prove it wrong. Arguments: the first seed and the number of programs.
 */
public final class RandomProgramTest {
    private static final int METHODS = 12, TAME_CALLS = 70, CALLS = 200;

    public static void main(String[] arguments) throws ReflectiveOperationException {
        long first = arguments.length > 0 ? Long.parseLong(arguments[0]) : 1;
        long count = arguments.length > 1 ? Long.parseLong(arguments[1]) : 6;
        for (long seed = first; seed < first + count; seed++) {
            RandomProgram.Runner interpreted = load("Interpreted" + seed, seed), compiled = load("Compiled" + seed, seed);
            for (int method = 0; method < METHODS; method++) compare(interpreted, compiled, seed, method);
        }
    }

    private static RandomProgram.Runner load(String name, long seed) throws ReflectiveOperationException {
        Class<?> program = MethodHandles.lookup().defineClass(RandomProgram.generate(name, seed, METHODS));
        return (RandomProgram.Runner) program.getDeclaredConstructor().newInstance();
    }

    private static void compare(RandomProgram.Runner interpreted, RandomProgram.Runner compiled, long seed, int method) {
        Random random = new Random(seed + method);
        RandomProgram.World expectedWorld = new RandomProgram.World(), actualWorld = new RandomProgram.World();
        for (int call = 0; call < CALLS; call++) {
            boolean tame = call < TAME_CALLS || random.nextInt(3) > 0;
            int a = tame ? 1 + random.nextInt(3) : RandomProgram.INTS[random.nextInt(RandomProgram.INTS.length)];
            int b = tame ? random.nextInt(3) : RandomProgram.INTS[random.nextInt(RandomProgram.INTS.length)];
            long c = tame ? random.nextLong() : RandomProgram.LONGS[random.nextInt(RandomProgram.LONGS.length)];
            double d = tame ? random.nextInt(99) / 4.0 : RandomProgram.DOUBLES[random.nextInt(RandomProgram.DOUBLES.length)];
            Object expected = outcome(interpreted, method, expectedWorld, a, b, c, d);
            Object actual = outcome(compiled, method, actualWorld, a, b, c, d);
            if (!expected.equals(actual) || expectedWorld.hash() != actualWorld.hash())
                throw new AssertionError("seed " + seed + ", m" + method + ", call " + call + ": expected " + expected
                        + " and effects " + expectedWorld.hash() + ", got " + actual + " and " + actualWorld.hash());
        }
    }

    private static Object outcome(RandomProgram.Runner runner, int method, RandomProgram.World world, int a, int b, long c,
            double d) {
        try {
            return runner.run(method, world, a, b, c, d);
        } catch (ArithmeticException | ArrayIndexOutOfBoundsException e) {
            return e.getMessage();
        } catch (NullPointerException | ClassCastException e) {
            return e.getClass();
        }
    }
}
