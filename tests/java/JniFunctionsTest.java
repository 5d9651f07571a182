// flags: -Xmx32m
// stress: 5000
// expect: ^Exception in thread "main" java.lang.IllegalStateException: described$

import java.nio.ByteBuffer;

/** Every group of JNI's functions. The checks are in C, and a failed one ends the process. */
public class JniFunctionsTest {
    interface Named {
        default String name() {
            return "default";
        }
    }

    abstract static class Base implements Named {
        int inherited = 7;

        int which() {
            return 1;
        }
    }

    static class Subject extends Base {
        boolean z;
        byte b;
        char c;
        short s;
        int i;
        long j;
        float f;
        volatile double d;
        Object l;
        static boolean sz;
        static byte sb;
        static char sc;
        static short ss;
        static int si;
        static long sj;
        static float sf;
        static double sd;
        static Object sl;

        Subject(boolean z, byte b, char c, short s, int i, long j, float f, double d, Object l) {
            if (l == null) throw new IllegalArgumentException();
            this.l = "" + z + b + c + s + i + j + f + d + l;
        }

        @Override
        int which() {
            return 2;
        }

        boolean echo(boolean value) { return value; }
        byte echo(byte value) { return value; }
        char echo(char value) { return value; }
        short echo(short value) { return value; }
        int echo(int value) { return value; }
        long echo(long value) { return value; }
        float echo(float value) { return value; }
        double echo(double value) { return value; }
        Object echo(Object value) { return value; }

        static boolean staticEcho(boolean value) { return value; }
        static byte staticEcho(byte value) { return value; }
        static char staticEcho(char value) { return value; }
        static short staticEcho(short value) { return value; }
        static int staticEcho(int value) { return value; }
        static long staticEcho(long value) { return value; }
        static float staticEcho(float value) { return value; }
        static double staticEcho(double value) { return value; }
        static Object staticEcho(Object value) { return value; }
    }

    static class Defined {}

    static native void table();

    static native void classes(byte[] definition, ClassLoader loader);

    static native void calls();

    static native Subject fields();

    static native void arrays();

    static native String strings(String text);

    static native void references();

    static native void exceptions();

    static native void monitors(Object lock);

    static native ByteBuffer buffers(ByteBuffer direct, ByteBuffer onHeap);

    static native void fillCritically(int[] array, int value);

    static native void attachThreads(ThreadGroup group);

    static volatile String attached = "";
    static volatile Object garbage;

    static void greet() {
        Thread self = Thread.currentThread();
        attached += self.getName() + " " + self.isDaemon() + " " + self.getThreadGroup().getName() + ";";
    }

    /** The array must stay where it is, though another thread wants collections all the while. */
    static void criticalSections() throws InterruptedException {
        Thread allocator = new Thread(() -> {
            while (!Thread.interrupted()) garbage = new byte[100_000];
        });
        allocator.start();
        for (int round = 1; round <= 50; round++) {
            int[] array = new int[1000];
            fillCritically(array, round);
            for (int element : array) Check.equal(round, element);
        }
        allocator.interrupt();
        allocator.join();
    }

    public static void main(String[] arguments) throws Exception {
        System.loadLibrary("JniFunctionsTest");
        table();
        classes(ClassLoader.getSystemResourceAsStream("JniFunctionsTest$Defined.class").readAllBytes(),
                new ClassLoader(null) {});
        calls();

        Subject s = fields();
        Check.equal(new Object[] {true, (byte) -2, '\ufffd', (short) -4, -5, -6L << 40, 7.5f, 8.5, s},
                new Object[] {s.z, s.b, s.c, s.s, s.i, s.j, s.f, s.d, s.l});
        Check.equal(new Object[] {s.z, s.b, s.c, s.s, s.i, s.j, s.f, s.d, s.l},
                new Object[] {s.sz, s.sb, s.sc, s.ss, s.si, s.sj, s.sf, s.sd, s.sl});

        arrays();
        Check.equal("a\0é€\ud83d\ude00", strings("a\0é€\ud83d\ude00"));
        references();
        Check.equal("last", Check.thrown(IllegalStateException.class, () -> exceptions()).getMessage());
        monitors(new Object());

        ByteBuffer direct = ByteBuffer.allocateDirect(16);
        ByteBuffer view = buffers(direct, ByteBuffer.allocate(16));
        direct.put(5, (byte) 9);
        Check.that(view.isDirect() && view.capacity() == 12 && view.get(1) == 9, "a view from byte 4");

        criticalSections();
        ThreadGroup group = new ThreadGroup("guests");
        attachThreads(group);
        Check.equal("guest false guests;guest true guests;", attached);
        Check.equal(0, group.activeCount());
    }
}
