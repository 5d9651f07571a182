// flags: -Xbatch -XX:CompileThreshold=100 -XX:+TraceDeoptimization
// flags: -XX:CompileCommand=exclude,*::opaque*
// flags: -XX:CompileCommand=exclude,DeoptimizationTest::check*
// modes: default wide stress
// expect: ::everyType in DeoptimizationTest::rarely .*: unreached
// expect: ::cycle .*: unreached
// expect: ::elidedLock .*: unreached
// expect: ::spanLoading .*: invalidated
// expect: ::throwAcrossLoading .*: invalidated
// expect: ::spanRelinking .*: invalidated
// expect: ::spin .*: invalidated

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MutableCallSite;

/** Compiled frames turn into interpreted ones, with every value, object and lock as it was. */
public class DeoptimizationTest {
    static final int WARM = 400;
    static Object escaped;

    static int rarely(boolean rare, int value) {
        return rare ? value + 1 : value;
    }

    /** More live values than registers, some of them on the operand stack of an inlined call. */
    static String everyType(boolean rare, int i, long j, float f, double d, String s, long k, double e) {
        int i2 = i * 3, i3 = i * 5, i4 = i * 7, i5 = i * 11, i6 = i * 13, i7 = i * 17, i8 = -i;
        long j2 = j << 33, j3 = j - k, j4 = Long.MIN_VALUE, j5 = j * k, j6 = j ^ k, j7 = j + k;
        float f2 = -f;
        double d2 = d * e, d3 = -0.0;
        long sum = j2 + rarely(rare, i);
        return opaqueJoin(i2 + i3 + i4 + i5 + i6 + i7 + i8, sum + j3 + j4 + j5 + j6 + j7, f2, d2, d3, s);
    }

    static String opaqueJoin(int i, long j, float f, double d, double e, String s) {
        return new StringBuilder().append(i).append(' ').append(j).append(' ').append(f).append(' ')
                .append(d).append(' ').append(e).append(' ').append(s).toString();
    }

    static void checkEveryType() {
        for (int i = 0; i < WARM; i++) everyType(false, i, i, i, i, "warm", i, i);
        long sum = (5L << 33) + 3 + (5 - 7) + Long.MIN_VALUE + 35 + (5 ^ 7) + 12;
        Check.equal("110 " + sum + " -1.5 7.5 -0.0 s", everyType(true, 2, 5, 1.5f, 2.5, "s", 7, 3));
    }

    static final class Node {
        Node next;
        long number;
        byte small;
        double[] pair;
    }

    static long cycle(boolean rare, long number) {
        Node first = new Node(), second = new Node();
        first.next = second;
        second.next = first;
        first.number = number;
        second.small = (byte) number;
        first.pair = second.pair = new double[] {number, -number};
        if (rare) escaped = second;
        return second.next.number;
    }

    static void checkCycle() {
        for (int i = 0; i < WARM; i++) cycle(false, i);
        Check.equal(0x1_0000_00ffL, cycle(true, 0x1_0000_00ffL));
        Node second = (Node) escaped;
        Check.same(second, second.next.next);
        Check.same(second.pair, second.next.pair);
        Check.equal(-1, second.small);
        Check.equal(-(double) 0x1_0000_00ffL, second.pair[1]);
    }

    static boolean elidedLock(boolean rare) {
        Object lock = new Object();
        synchronized (lock) {
            synchronized (lock) {
                if (rare) escaped = lock;
            }
            return rare && Thread.holdsLock(lock);
        }
    }

    static void checkElidedLock() {
        for (int i = 0; i < WARM; i++) elidedLock(false);
        Check.that(elidedLock(true), "the lock is held once more");
        Check.that(!Thread.holdsLock(escaped), "the lock is released");
    }

    static class Shape {
        int sides() {
            return 3;
        }
    }

    static class Square extends Shape {
        @Override
        int sides() {
            return 4;
        }
    }

    /** By name, so that verifying this class does not load the other. */
    static Object opaqueMake(String name) throws ReflectiveOperationException {
        return Class.forName("DeoptimizationTest$".concat(name)).getDeclaredConstructor().newInstance();
    }

    static Shape opaqueShape(boolean load) throws ReflectiveOperationException {
        return load ? (Shape) opaqueMake("Square") : new Shape();
    }

    static int spanLoading(int depth, boolean load) throws ReflectiveOperationException {
        int below = depth == 0 ? 0 : spanLoading(depth - 1, load);
        return below + opaqueShape(load).sides();
    }

    static void checkLoading() throws ReflectiveOperationException {
        for (int i = 0; i < WARM; i++) Check.equal(18, spanLoading(5, false));
        Check.equal(24, spanLoading(5, true));
    }

    static class Failure extends RuntimeException {
        int code() {
            return 1;
        }
    }

    static class WorseFailure extends Failure {
        @Override
        int code() {
            return 2;
        }
    }

    static void opaqueThrow(boolean load) throws ReflectiveOperationException {
        throw load ? (Failure) opaqueMake("WorseFailure") : new Failure();
    }

    static int throwAcrossLoading(boolean load) throws ReflectiveOperationException {
        try {
            opaqueThrow(load);
            return 0;
        } catch (Failure failure) {
            return failure.code();
        }
    }

    static void checkThrowing() throws ReflectiveOperationException {
        for (int i = 0; i < WARM; i++) Check.equal(1, throwAcrossLoading(false));
        Check.equal(2, throwAcrossLoading(true));
    }

    static final MutableCallSite SITE = new MutableCallSite(MethodHandles.constant(int.class, 1));
    static final MethodHandle INVOKER = SITE.dynamicInvoker();

    static double opaqueRelink(boolean relink) {
        if (relink) SITE.setTarget(MethodHandles.constant(int.class, 2));
        return 0.5;
    }

    static double spanRelinking(boolean relink) throws Throwable {
        return (int) INVOKER.invokeExact() * 10 + opaqueRelink(relink) + (int) INVOKER.invokeExact();
    }

    static void checkRelinking() throws Throwable {
        for (int i = 0; i < WARM; i++) Check.equal(11.5, spanRelinking(false));
        Check.equal(12.5, spanRelinking(true));
    }

    static class Signal {
        boolean stops() {
            return false;
        }
    }

    static class Stop extends Signal {
        @Override
        boolean stops() {
            return true;
        }
    }

    static volatile Signal signal = new Signal();
    static volatile int spins;

    static void spin() {
        while (!signal.stops()) spins++;
    }

    /** Another thread is at a poll, with its values in registers. */
    static void checkOtherThread() throws Exception {
        Thread spinner = new Thread(DeoptimizationTest::spin);
        spinner.start();
        while (spins < 1_000_000) Thread.sleep(1);
        signal = (Signal) opaqueMake("Stop");
        spinner.join();
    }

    public static void main(String[] args) throws Throwable {
        checkEveryType();
        checkCycle();
        checkElidedLock();
        checkLoading();
        checkThrowing();
        checkRelinking();
        checkOtherThread();
    }
}
