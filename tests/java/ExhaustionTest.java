// flags: -Xmx16m -Xss256k -XX:MaxMetaspaceSize=16m -XX:MaxDirectMemorySize=1m -Xbatch
// modes: interpreted default wide

import java.io.IOException;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.IntSupplier;

/** Runs out of heap, Metaspace and stack at awkward points, and then goes on working. */
public class ExhaustionTest {
    static native void fillFromNativeCode();

    static native void recurseThroughNativeCode();

    static Object[] ballast;

    static void fill(int length) {
        for (;;) {
            Object[] link = new Object[length];
            link[0] = ballast;
            ballast = link;
        }
    }

    /** Leaves no room for the smallest object. */
    static void fillCompletely() {
        for (int length = 4096; length > 0; length /= 64) {
            try {
                fill(length);
            } catch (OutOfMemoryError full) {
                // A smaller one may still fit.
            }
        }
    }

    static class Greedy {
        static {
            try {
                fill(1024);
            } finally {
                fillCompletely();
            }
        }
    }

    static class Bottomless {
        static int depth = descend(0);

        static int descend(int depth) {
            return descend(depth + 1) + 1;
        }
    }

    static void inClassInitialization() {
        try {
            new Greedy();
            throw new AssertionError("the heap has no end");
        } catch (OutOfMemoryError expected) {
            ballast = null;
        }
        Check.thrown(NoClassDefFoundError.class, Greedy::new);
        Check.thrown(StackOverflowError.class, Bottomless::new);
        Check.thrown(NoClassDefFoundError.class, Bottomless::new);
    }

    static void inNativeCode() {
        System.loadLibrary("ExhaustionTest");
        Check.thrown(OutOfMemoryError.class, ExhaustionTest::fillFromNativeCode);
        Check.thrown(StackOverflowError.class, ExhaustionTest::recurseThroughNativeCode);
    }

    static void inFinalizers() throws InterruptedException {
        CountDownLatch finalized = new CountDownLatch(2);
        for (Runnable fault : List.<Runnable>of(() -> fill(1024), ExhaustionTest::recurseThroughNativeCode)) {
            new Object() {
                @Override
                @SuppressWarnings("deprecation")
                protected void finalize() {
                    try {
                        fault.run();
                    } finally {
                        ballast = null;
                        finalized.countDown();
                    }
                }
            };
        }
        System.gc();
        // Waiting would allocate.
        while (finalized.getCount() > 0) Thread.yield();
    }

    static final Object LOCK = new Object();
    static Object escaped;

    /** Compiled, it makes the array only when it is deoptimized. */
    static int holdVirtualObject(boolean rare) {
        int[] pair = {1, 2};
        synchronized (LOCK) {
            if (rare) escaped = pair;
        }
        return pair[1];
    }

    static void inDeoptimization() {
        for (int i = 0; i < 20_000; i++) holdVirtualObject(false);
        Check.that(!Thread.holdsLock(LOCK), "the lock is free at first");
        boolean failed = false;
        fillCompletely();
        try {
            for (int i = 0; i < 1_000_000; i++) {
                Object[] link = {ballast, null};
                holdVirtualObject(true);
                link[1] = escaped;
                ballast = link;
            }
        } catch (OutOfMemoryError expected) {
            failed = true;
        }
        ballast = null;
        Check.that(failed && !Thread.holdsLock(LOCK), "an error, and the lock free after it");
        Check.equal(2, holdVirtualObject(true));
    }

    static class Unloaded {
        static int answer() {
            return 42;
        }
    }

    /** Does for the first time what needs loading, linking and each kind of constant. */
    static int linkEverything() throws Throwable {
        IntSupplier lambda = () -> ("a" + ballast).isEmpty() ? 0 : Unloaded.answer();
        return (int) MethodHandles.lookup()
                .findVirtual(IntSupplier.class, "getAsInt", MethodType.methodType(int.class)).invoke(lambda);
    }

    static void inLinking() throws Throwable {
        fillCompletely();
        try {
            linkEverything();
            throw new AssertionError("linked with no memory");
        } catch (OutOfMemoryError expected) {
            ballast = null;
        }
        Check.equal(42, linkEverything());
    }

    static class Definer extends ClassLoader {
        Class<?> define(byte[] file) {
            return defineClass(null, file, 0, file.length);
        }
    }

    static class Deep implements IntSupplier {
        @Override
        public int getAsInt() {
            return 7;
        }
    }

    /** Tries at each depth on the way back up, so that the stack ends at every point of a definition. */
    static Class<?> defineAtTheEdge(byte[] file) {
        try {
            return defineAtTheEdge(file);
        } catch (StackOverflowError overflow) {
            return new Definer().define(file);
        }
    }

    static void inClassDefinition() throws IOException {
        byte[] file = Jars.classFile(Deep.class);
        new Definer().define(file);
        Check.equal(Deep.class.getName(), defineAtTheEdge(file).getName());

        byte[] large = Jars.classFile(ExhaustionTest.class);
        List<Class<?>> kept = new ArrayList<>();
        Check.equal("Metaspace", Check.thrown(OutOfMemoryError.class, () -> {
            try {
                for (;;) kept.add(new Definer().define(large));
            } finally {
                kept.clear();
            }
        }).getMessage());
        Check.equal("ExhaustionTest", new Definer().define(large).getName());
    }

    /** Takes another lock at each depth on the way back up, so that the stack ends at every point of it. */
    static int lockAtTheEdge(ReentrantLock[] locks, StackOverflowError[] errors) {
        int next;
        try {
            next = lockAtTheEdge(locks, errors);
        } catch (StackOverflowError overflow) {
            next = 0;
        }
        try {
            if (next < locks.length) locks[next].lock();
        } catch (StackOverflowError overflow) {
            errors[next] = overflow;
        }
        return next + 1;
    }

    /** Locking may fail before its critical section, but not inside it. */
    static void inLocking() {
        ReentrantLock[] locks = new ReentrantLock[200];
        StackOverflowError[] errors = new StackOverflowError[locks.length];
        new ReentrantLock().lock();
        for (int round = 0; round < 20; round++) {
            Arrays.setAll(locks, i -> new ReentrantLock());
            Arrays.fill(errors, null);
            lockAtTheEdge(locks, errors);
            for (int i = 0; i < locks.length; i++) {
                Check.equal(errors[i] == null, locks[i].isHeldByCurrentThread());
                String trace = errors[i] == null ? "" : Arrays.toString(errors[i].getStackTrace());
                Check.that(!trace.contains("Sync.lock("), "no error inside the lock's own code");
            }
        }
    }

    public static void main(String[] arguments) throws Throwable {
        inClassInitialization();
        inNativeCode();
        inFinalizers();
        inDeoptimization();
        inLinking();
        inClassDefinition();
        inLocking();
        Check.matches("direct buffer memory",
                Check.thrown(OutOfMemoryError.class, () -> ByteBuffer.allocateDirect(2 << 20)).getMessage());
    }
}
