// modes: default wide stress
// flags: -Xbatch -XX:CompileThreshold=100 -XX:BackEdgeThreshold=500 -XX:CompileCommand=compileonly,SpeculationTest*::*
import java.lang.ref.Reference;
import java.lang.ref.WeakReference;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;

/** What the compiler guesses and removes must not show, and a method whose guesses keep failing settles down. */
public final class SpeculationTest {
    private static final int CALLS = 400;

    static class A0 {}
    static class A1 extends A0 {}
    static class A2 extends A1 {}
    static class A3 extends A2 {}
    static class A4 extends A3 {}
    static class A5 extends A4 {}
    static class A6 extends A5 {}
    static class A7 extends A6 {}
    static class Deep extends A7 { int[] numbers = {5}; }
    static final class Deeper extends Deep {}

    static final class Impostor { long notAReference = -1, norThis = -1; }

    static int lengthIfDeep(Object object, boolean flag) {
        int sum = 0;
        for (int i = 0; i < 30; i++) {
            if (flag) sum += 100;
            if (!(object instanceof Deep deep)) return -1;
            sum += deep.numbers.length;
        }
        return sum;
    }

    static void checkLoadsStayBehindTheirTests() {
        Object[] objects = {new Deep(), new Deeper(), new Deep(), new Impostor()};
        for (int call = 0; call < CALLS; call++)
            Check.equal(call % 4 == 3 ? -1 : call % 3 == 0 ? 3030 : 30, lengthIfDeep(objects[call % 4], call % 3 == 0));
    }

    static int countUpTo(int[] array, int from, int to, int step) {
        int count = 0;
        for (int i = from; i <= to; i += step) count += array[i & 3] + array[i - from];
        return count;
    }

    static void checkCountersThatWrap() {
        int[] ones = {1, 1, 1, 1, 1, 1};
        for (int call = 0; call < CALLS; call++) Check.equal(12, countUpTo(ones, call, call + 5, 1));
        int top = Integer.MAX_VALUE;
        Check.matches("Index 6 ", Check.thrown(ArrayIndexOutOfBoundsException.class, () -> countUpTo(ones, top - 5, top, 1)).getMessage());
        Check.equal(0, countUpTo(null, 1, 0, 1));
    }

    static final class Slow {
        static final int VALUE;

        static {
            int sum = 0;
            for (int call = 0; call < CALLS; call++) sum += readSlow();
            READING.countDown();
            try {
                Check.that(!READ.await(50, TimeUnit.MILLISECONDS), "another thread waits for the class");
            } catch (InterruptedException e) {
                throw new AssertionError(e);
            }
            VALUE = sum + 7;
        }
    }

    static final CountDownLatch READING = new CountDownLatch(1), READ = new CountDownLatch(1);

    static int readSlow() { return Slow.VALUE; }

    static void checkCodeCompiledDuringInitialization() throws InterruptedException {
        Thread initializer = new Thread(SpeculationTest::readSlow);
        initializer.start();
        READING.await();
        Check.equal(7, readSlow());
        READ.countDown();
        initializer.join();
    }

    static final class Unloaded extends RuntimeException {}

    static void throwIf(boolean unloaded, boolean other) {
        if (unloaded) throw new Unloaded();
        if (other) throw new IllegalStateException();
    }

    static int catcher(boolean unloaded, boolean other) {
        try {
            throwIf(unloaded, other);
            return 0;
        } catch (IllegalStateException e) {
            return 1;
        } catch (Unloaded e) {
            return 2;
        }
    }

    static void checkHandlers() {
        for (int call = 0; call < CALLS; call++) Check.equal(call & 1, catcher(false, call % 2 == 1));
        for (int call = 0; call < CALLS; call++) Check.equal(call % 3, catcher(call % 3 == 2, call % 3 == 1));
    }

    static boolean survivesUntilFence(boolean collect) {
        Object object = new Object();
        WeakReference<Object> weak = new WeakReference<>(object);
        for (int i = collect ? 1 : 0; i > 0; i--) System.gc();
        boolean survived = weak.get() != null;
        Reference.reachabilityFence(object);
        return survived;
    }

    static void checkReachabilityFence() {
        for (int call = 0; call < CALLS; call++) Check.that(survivesUntilFence(call % 90 == 0), "the fence keeps it alive");
    }

    static boolean isClearedAfterTest(WeakReference<Object> weak, boolean collect) {
        boolean wasCleared = weak.refersTo(null);
        if (collect) System.gc();
        return wasCleared || weak.get() == null;
    }

    static void checkRefersToKeepsNothing() {
        for (int call = 0; call < CALLS; call++) {
            boolean cleared = isClearedAfterTest(new WeakReference<>(new Object()), call % 90 == 0);
            Check.that(cleared || call % 90 != 0, "refersTo does not keep the referent alive");
        }
    }

    static final CountDownLatch FINALIZED = new CountDownLatch(CALLS);

    static class Resource {
        int use() { return 1; }
    }

    static final class Finalizable extends Resource {
        @Override @SuppressWarnings("deprecation") protected void finalize() { FINALIZED.countDown(); }
    }

    static int useAndDrop() { return new Finalizable().use(); }

    static void checkFinalizersOfLocalObjects() throws InterruptedException {
        for (int call = 0; call < CALLS; call++) useAndDrop();
        for (int attempt = 0; attempt < 200 && !FINALIZED.await(20, TimeUnit.MILLISECONDS); attempt++) System.gc();
        Check.equal(0, FINALIZED.getCount());
    }

    static long nestedLoops(int rounds) {
        long sum = 0;
        outer:
        for (int i = 0; i < rounds; i++) {
            for (int j = 0; j < 4; j++) {
                for (int k = 0; k < 1000; k++) {
                    if (k == 900 && j == 2) continue outer;
                    if (k == 800 && j == 1) break;
                    sum += k;
                }
            }
        }
        return sum;
    }

    static final class Link {
        Link next, partner;
        int value;
    }

    static Link ringIfNegative(int n) {
        Link first = new Link(), second = new Link();
        first.next = first.partner = second;
        second.next = first;
        second.partner = second;
        for (int i = 0; i < 3; i++) second.value += n;
        return n < 0 ? first : null;
    }

    static void checkRebuiltCycle() {
        for (int call = 0; call < CALLS; call++) Check.same(null, ringIfNegative(call));
        Link first = ringIfNegative(-2), second = first.next;
        Check.that(first != second && first.partner == second, "two fields hold one object");
        Check.that(second.next == first && second.partner == second, "the cycles are closed");
        Check.equal(-6, second.value);
    }

    static final class Thrower {
        static int make(Object[] array, Object element, int length) {
            try {
                array[0] = element;
                return new int[length].length;
            } catch (ArrayStoreException | NegativeArraySizeException e) {
                return -1;
            }
        }

        public static void main(String[] arguments) {
            for (int n = 0; n < 20000; n++)
                Check.equal(n % 3 == 0 ? 4 : -1, make(new String[1], n % 3 == 1 ? n : "text", n % 3 == 2 ? -1 : 4));
        }
    }

    static long compilations(Class<?> main, String method) throws Exception {
        String log = Child.java("-Xbatch", "-XX:CompileThreshold=100", "-XX:+PrintCompilation",
                "-XX:CompileCommand=compileonly,*::" + method, main.getName()).exits(0).output();
        return log.lines().filter(line -> line.matches(".*Test\\S+::" + method + " \\(\\d+ bytes\\)")).count();
    }

    static final class Restless {
        static int next(int n) {
            int stage = n >> 9, result = 0;
            if (stage == 1) result += 1;
            if (stage == 2) result += 2;
            if (stage == 3) result += 3;
            if (stage == 4) result += 4;
            if (stage == 5) result += 5;
            if (stage == 6) result += 6;
            if (stage == 7) result += 7;
            if (stage == 8) result += 8;
            if (stage == 9) result += 9;
            return result;
        }

        public static void main(String[] arguments) {
            for (int n = 0; n < 20 << 9; n++) Check.equal(n >> 9 < 10 ? n >> 9 : 0, next(n));
        }
    }

    static void checkSettling() throws Exception {
        Check.equal(6, compilations(Restless.class, "next"));
        Check.equal(4, compilations(Thrower.class, "make"));
    }

    public static void main(String[] arguments) throws Exception {
        checkLoadsStayBehindTheirTests();
        checkCountersThatWrap();
        checkCodeCompiledDuringInitialization();
        checkHandlers();
        checkRebuiltCycle();
        checkReachabilityFence();
        checkRefersToKeepsNothing();
        checkFinalizersOfLocalObjects();
        Check.equal(5 * (499500L + 319600 + 404550), nestedLoops(5));
        checkSettling();
    }
}
