// flags: --add-modules jdk.incubator.foreign
// javac: --add-modules jdk.incubator.foreign -nowarn

import java.util.concurrent.Semaphore;
import jdk.incubator.foreign.MemoryAccess;
import jdk.incubator.foreign.MemorySegment;
import jdk.incubator.foreign.ResourceScope;

/** Closing a shared scope unmaps its memory while another thread is reading it in a hot loop. */
public class MemoryScopeTest {
    // So large that malloc maps it, and a read after the close would crash.
    static final long BYTES = 64 << 20;

    static long sum(MemorySegment segment) {
        long sum = 0;
        for (int at = 0; at < 20_000; at += 4) sum += MemoryAccess.getIntAtOffset(segment, at);
        return sum;
    }

    static void closeWhileReading() throws InterruptedException {
        ResourceScope scope = ResourceScope.newSharedScope();
        MemorySegment segment = MemorySegment.allocateNative(BYTES, scope);
        Semaphore reading = new Semaphore(0), refused = new Semaphore(0);
        new Thread(() -> {
            while (scope.isAlive()) {
                try {
                    Check.equal(0, sum(segment));
                } catch (IllegalStateException closing) {
                    Thread.yield();
                }
                reading.release();
            }
            Check.thrown(IllegalStateException.class, () -> sum(segment));
            refused.release();
        }).start();
        reading.acquire(5);
        while (scope.isAlive()) {
            try {
                scope.close();
            } catch (IllegalStateException inUse) {
                Thread.yield();
            }
        }
        refused.acquire();
    }

    public static void main(String[] arguments) throws InterruptedException {
        for (int round = 0; round < 5; round++) closeWhileReading();
    }
}
