import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;

/** Locks exclude, nest, survive collections, and lose no wake-up. */
public class MonitorTest {
    static final int THREADS = 4;
    static int counter;

    static void runAll(Runnable... bodies) throws InterruptedException {
        List<Thread> threads = new ArrayList<>();
        for (Runnable body : bodies) threads.add(new Thread(body));
        for (Thread thread : threads) thread.start();
        for (Thread thread : threads) thread.join();
    }

    static void awaitState(Thread thread, Thread.State state) {
        while (thread.getState() != state) Thread.yield();
    }

    static void excludes() throws InterruptedException {
        Object lock = new Object();
        int hash = lock.hashCode();
        Runnable adder = () -> {
            for (int i = 0; i < 50_000; i++) {
                synchronized (lock) {
                    synchronized (lock) {
                        counter++;
                    }
                    if (i % 10_000 == 0) System.gc();
                }
            }
        };
        runAll(adder, adder, adder, adder);
        Check.equal(THREADS * 50_000, counter);
        Check.equal(hash, lock.hashCode());
        Check.that(!Thread.holdsLock(lock), "the lock is free");
    }

    static final class Channel {
        private final ArrayDeque<Integer> items = new ArrayDeque<>();
        long sum;

        synchronized void put(int item) throws InterruptedException {
            while (items.size() == 2) wait();
            items.add(item);
            notifyAll();
        }

        synchronized void take() throws InterruptedException {
            while (items.isEmpty()) wait();
            sum += items.remove();
            notifyAll();
        }
    }

    static Runnable unchecked(Check.Action action) {
        return () -> {
            try {
                action.run();
            } catch (Throwable e) {
                e.printStackTrace();
                System.exit(1);
            }
        };
    }

    static void handsOver() throws InterruptedException {
        Channel channel = new Channel();
        Runnable producer = unchecked(() -> {
            for (int i = 1; i <= 1000; i++) channel.put(i);
        });
        Runnable consumer = unchecked(() -> {
            for (int i = 0; i < 1000; i++) channel.take();
        });
        runAll(producer, consumer, producer, consumer);
        Check.equal(1000 * 1001, channel.sum);
    }

    static void waitReleasesEveryLevel() throws InterruptedException {
        Object lock = new Object();
        Thread waiter = new Thread(unchecked(() -> {
            synchronized (lock) {
                synchronized (lock) {
                    lock.wait();
                }
                Check.that(Thread.holdsLock(lock), "the outer level is held again");
            }
        }));
        waiter.start();
        awaitState(waiter, Thread.State.WAITING);
        synchronized (lock) {
            lock.notify();
            awaitState(waiter, Thread.State.BLOCKED);
            System.gc();
        }
        waiter.join();
    }

    static void endsWaits() throws InterruptedException {
        Object lock = new Object();
        Check.thrown(IllegalMonitorStateException.class, lock::wait);
        Check.thrown(IllegalMonitorStateException.class, lock::notify);
        synchronized (lock) {
            Check.thrown(IllegalArgumentException.class, () -> lock.wait(-1));
            lock.wait(1);
        }
        Thread waiter = new Thread(unchecked(() -> {
            synchronized (lock) {
                Check.thrown(InterruptedException.class, () -> lock.wait(Long.MAX_VALUE));
                Check.that(Thread.holdsLock(lock) && !Thread.interrupted(), "locked and cleared");
            }
        }));
        waiter.start();
        awaitState(waiter, Thread.State.TIMED_WAITING);
        waiter.interrupt();
        waiter.join();
    }

    static synchronized void fails() {
        throw new IllegalStateException();
    }

    public static void main(String[] args) throws Exception {
        excludes();
        handsOver();
        waitReleasesEveryLevel();
        endsWaits();
        Check.thrown(IllegalStateException.class, MonitorTest::fails);
        Check.that(!Thread.holdsLock(MonitorTest.class), "unwinding unlocks");
    }
}
