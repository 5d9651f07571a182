// flags: -Xbatch -XX:CompileThreshold=50 -XX:+PrintCompilation -Xmx16m -Xss512k
// flags: -XX:CompileCommand=compileonly,CompiledFrameTest*::*
// flags: -XX:CompileCommand=dontinline,CompiledFrameTest::* -XX:CompileCommand=exclude,*::interpreted*
// modes: default wide stress
// stress: 500
// expect: ::manyArguments \(\d+ bytes\)$
// expect: ::descend \(\d+ bytes\)$
// expect: ::overflow \(\d+ bytes\)$
// expect: ::manyReferences \(\d+ bytes\)$
// expect: ::exhaust \(\d+ bytes\)$
// expect: ::fibonacci \(\d+ bytes\)$
// expect: ::increment \(\d+ bytes\)$

import java.util.Arrays;

/** Calls, exceptions, stack overflow, collections and locks, with compiled frames on the stack. */
public class CompiledFrameTest {
    static final int WARM = 200;

    static double manyArguments(int a, long b, float c, double d, String e, int f, long g, double h, String i, float j) {
        return a + 2 * b + 3 * c + 4 * d + 5 * e.length() + 6 * f + 7 * g + 8 * h + 9 * i.length() + 10 * j;
    }

    static double interpretedArguments(int a, long b, float c, double d, String e, int f, long g, double h, String i, float j) {
        return manyArguments(a, b, c, d, e, f, g, h, i, j);
    }

    /** The arguments change places, so moving them takes a cycle. */
    static double permuted(int a, long b, float c, double d, String e, int f, long g, double h, String i, float j) {
        return interpretedArguments(f, g, j, h, i, a, b, d, e, c) - manyArguments(a, b, c, d, e, f, g, h, i, j);
    }

    static void interpretedCheckArguments() {
        for (int round = 0; round < WARM; round++)
            Check.equal(-25 - 25 - 49 - 16 - 8, permuted(1, 2, 3, 4, "", 6, 7, 8, "ii", 10));
    }

    static final Object LOCK = new Object();
    static int cleanups;

    static int interpretedDescend(int depth) {
        return descend(depth);
    }

    static int descend(int depth) {
        if (depth == 0) throw new IllegalStateException();
        synchronized (LOCK) {
            try {
                return depth % 3 == 0 ? interpretedDescend(depth - 1) : descend(depth - 1);
            } catch (IllegalStateException exception) {
                if (depth < 7) throw exception;
                return (int) Arrays.stream(exception.getStackTrace())
                        .filter(frame -> frame.getMethodName().equals("descend")).count();
            } finally {
                cleanups++;
            }
        }
    }

    static void interpretedCheckExceptions() {
        for (int round = 0; round < WARM; round++) Check.equal(10, descend(9));
        Check.equal(9 * WARM, cleanups);
        Check.that(!Thread.holdsLock(LOCK), "unwinding released every lock");
    }

    static int entered, left;

    static void overflow() {
        entered++;
        try {
            overflow();
        } finally {
            left++;
        }
    }

    static void interpretedCheckOverflow() {
        for (int round = 0; round < 3; round++) {
            entered = left = 0;
            Check.thrown(StackOverflowError.class, CompiledFrameTest::overflow);
            Check.that(entered > 1000, "the stack holds many frames");
            Check.equal(entered, left);
        }
    }

    static Object escaped;

    static int[] box(int value) {
        escaped = new byte[4000];
        return new int[] {value};
    }

    /** More references than registers, live across calls and across allocations that collect. */
    static int manyReferences(int depth) {
        int[] a = box(1), b = box(2), c = box(3), d = box(4), e = box(5), f = box(6), g = box(7), h = box(8);
        int[] i = box(9), j = box(10), k = box(11), l = box(12), m = box(13), n = box(14), o = box(15);
        int sum = depth == 0 ? 0 : manyReferences(depth - 1);
        for (int round = 0; round < 4; round++) {
            escaped = new long[500];
            sum += a[0] + b[0] + c[0] + d[0] + e[0] + f[0] + g[0] + h[0] + i[0] + j[0] + k[0] + l[0] + m[0] + n[0] + o[0];
            int[] first = a;
            a = b;
            b = o;
            o = first;
        }
        return sum;
    }

    static void interpretedCheckCollections() {
        for (int round = 0; round < 60; round++) Check.equal(4 * 4 * 120, manyReferences(3));
    }

    static int exhaust(int length) {
        synchronized (LOCK) {
            try {
                escaped = new long[length];
                return 0;
            } catch (OutOfMemoryError error) {
                return length;
            }
        }
    }

    static void interpretedCheckFullHeap() {
        for (int round = 0; round < WARM; round++) Check.equal(0, exhaust(round));
        for (int round = 0; round < WARM; round++) Check.equal(Integer.MAX_VALUE, exhaust(Integer.MAX_VALUE));
        Check.equal(1 << 24, exhaust(1 << 24));
        Check.that(!Thread.holdsLock(LOCK), "the lock is released");
    }

    static volatile boolean recursing;

    static long fibonacci(int n) {
        recursing = true;
        return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
    }

    /** The other thread has no loop and allocates nothing, yet must stop for a collection. */
    @SuppressWarnings("deprecation")
    static void interpretedCheckEndlessRecursion() throws InterruptedException {
        Check.equal(6765, fibonacci(20));
        recursing = false;
        Thread thread = new Thread(() -> fibonacci(200));
        thread.start();
        while (!recursing) Thread.sleep(1);
        System.gc();
        thread.stop();
        thread.join();
    }

    static int counter;

    static synchronized void increment(int depth) {
        if (depth > 0) increment(depth - 1);
        else if (++counter % 1000 == 0) Thread.yield();
    }

    static void interpretedCheckContention() throws InterruptedException {
        Thread[] threads = new Thread[4];
        for (int i = 0; i < threads.length; i++) {
            threads[i] = new Thread(() -> {
                for (int round = 0; round < 20_000; round++) increment(round % 3);
            });
            threads[i].start();
        }
        for (Thread thread : threads) thread.join();
        Check.equal(80_000, counter);
    }

    public static void main(String[] args) throws InterruptedException {
        interpretedCheckArguments();
        interpretedCheckExceptions();
        interpretedCheckOverflow();
        interpretedCheckCollections();
        interpretedCheckFullHeap();
        interpretedCheckEndlessRecursion();
        interpretedCheckContention();
    }
}
