// stress: 200

import java.util.Arrays;

/** Binding native methods to C functions, and passing every shape of arguments and results. */
public class JniLinkTest {
    static class Inner_Class {
        static native int café();
    }

    static native int overloaded(int value);

    static native int overloaded(String[] values, long value);

    static native int missing(int value, String text);

    static native int registered();

    static native int register(String name, String descriptor, int which);

    static native void unregister();

    static native String loadedBy();

    static native boolean asBoolean(int value);

    static native byte asByte(int value);

    static native char asChar(int value);

    static native short asShort(int value);

    static native float half(float value);

    native Object[] identities(Object first, Object second);

    static native double[] few(boolean z, byte b, float f, char c, double d, short s, int i, long j);

    static native double[] many(int a, double b, long c, float d, byte e, double f, short g, float h, char i,
            double j, int k, float l, long m, double n, Object o, float p, int q, double r, long s, float t);

    static native synchronized boolean holdsClassLock();

    synchronized native boolean holdsOwnLock();

    static native int recurse(int depth);

    static int callBack(int depth) {
        return recurse(depth) + 1;
    }

    static void names() {
        Check.equal(1, Inner_Class.café());
        Check.equal(8, overloaded(7));
        Check.equal(12, overloaded(new String[2], 10));
        Check.equal("'int JniLinkTest.missing(int, java.lang.String)'",
                Check.thrown(UnsatisfiedLinkError.class, () -> missing(0, "")).getMessage());
        Check.equal("JniLinkTest", loadedBy());
        Check.matches("Can't load library", Check.thrown(UnsatisfiedLinkError.class,
                () -> System.load("/absent/libabsent.so")).getMessage());
        String notALibrary = System.getProperty("test.source") + "/JniLinkTest.c";
        Check.matches("invalid ELF header",
                Check.thrown(UnsatisfiedLinkError.class, () -> System.load(notALibrary)).getMessage());
    }

    static void registration() {
        Check.equal(0, registered());
        for (int which : new int[] {1, 2, 1}) {
            Check.equal(0, register("registered", "()I", which));
            for (int i = 0; i < 5000; i++) Check.equal(which, registered());
        }
        unregister();
        Check.equal(0, registered());
        Check.thrown(NoSuchMethodError.class, () -> register("registered", "()J", 1));
        Check.matches("is not declared as native",
                Check.thrown(NoSuchMethodError.class, () -> register("names", "()V", 1)).getMessage());
    }

    static void shapes() {
        Check.equal(true, asBoolean(2));
        Check.equal(false, asBoolean(0x100));
        Check.equal(-128, asByte(0x180));
        Check.equal(0xffff, asChar(-1));
        Check.equal(-2, asShort(0x1fffe));
        Check.equal(0.75f, half(1.5f));
        Check.equal(new double[] {1, -2, 3.5, 0xfffc, 5.25, -6, -7, 1L << 40},
                few(true, (byte) -2, 3.5f, '\ufffc', 5.25, (short) -6, -7, 1L << 40));
        double[] expected = new double[20];
        Arrays.setAll(expected, i -> i % 2 == 0 ? -i : i + 0.5);
        expected[8] = 8;
        expected[14] = 3;
        Check.equal(expected, many(0, 1.5, -2, 3.5f, (byte) -4, 5.5, (short) -6, 7.5f, (char) 8, 9.5, -10,
                11.5f, -12, 13.5, "abc", 15.5f, -16, 17.5, -18, 19.5f));

        JniLinkTest receiver = new JniLinkTest();
        Object second = new Object();
        Check.equal(new Object[] {receiver, null, second}, receiver.identities(null, second));
        Check.that(holdsClassLock() && receiver.holdsOwnLock(), "the locks are held");
        Check.that(!Thread.holdsLock(receiver) && !Thread.holdsLock(JniLinkTest.class), "and released");
    }

    public static void main(String[] arguments) {
        System.loadLibrary("JniLinkTest");
        names();
        registration();
        shapes();
        Check.equal(100, recurse(100));
        Check.thrown(StackOverflowError.class, () -> recurse(Integer.MAX_VALUE));
    }
}
