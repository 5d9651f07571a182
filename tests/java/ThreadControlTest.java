import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.LockSupport;

/** Starting, interrupting, stopping and suspending threads, and the states that they pass through. */
@SuppressWarnings({"deprecation", "removal"})
public class ThreadControlTest {
    static final Object LOCK = new Object();
    static volatile long progress;

    static class Worker extends Thread {
        final Check.Action body;
        Throwable thrown;
        boolean interruptedAtEnd;

        Worker(Check.Action body) {
            this.body = body;
            start();
        }

        @Override
        public void run() {
            try {
                body.run();
            } catch (Throwable failure) {
                thrown = failure;
            }
            interruptedAtEnd = isInterrupted();
        }

        Worker reaching(State state) {
            while (getState() != state) Thread.yield();
            return this;
        }
    }

    static void waitOnLock(long milliseconds) throws InterruptedException {
        synchronized (LOCK) {
            LOCK.wait(milliseconds);
        }
    }

    static void interruptible(Thread.State state, Check.Action blocking) throws Exception {
        Worker worker = new Worker(blocking).reaching(state);
        worker.interrupt();
        worker.join();
        Check.that(worker.thrown instanceof InterruptedException && !worker.interruptedAtEnd, "interrupted");
        Thread.currentThread().interrupt();
        Check.thrown(InterruptedException.class, blocking);
        Check.that(!Thread.interrupted(), "the status is cleared");
    }

    static void interrupts() throws Exception {
        Thread main = Thread.currentThread();
        interruptible(Thread.State.TIMED_WAITING, () -> Thread.sleep(Long.MAX_VALUE));
        interruptible(Thread.State.WAITING, () -> waitOnLock(0));
        interruptible(Thread.State.TIMED_WAITING, () -> waitOnLock(Long.MAX_VALUE));
        interruptible(Thread.State.WAITING, () -> main.join());

        Worker parked = new Worker(() -> {
            while (!Thread.currentThread().isInterrupted()) LockSupport.park(LOCK);
        }).reaching(Thread.State.WAITING);
        Check.same(LOCK, LockSupport.getBlocker(parked));
        parked.interrupt();
        parked.join();
        Check.that(parked.thrown == null && parked.interruptedAtEnd, "park returns and keeps the status");

        Worker blocked;
        synchronized (LOCK) {
            blocked = new Worker(() -> {
                synchronized (LOCK) {
                    progress = 1;
                }
            }).reaching(Thread.State.BLOCKED);
            blocked.interrupt();
            blocked.join(20);
            Check.equal(0, progress);
        }
        blocked.join();
        Check.that(progress == 1 && blocked.interruptedAtEnd, "entering a monitor is not interruptible");
    }

    static void timeouts() throws Exception {
        long start = System.nanoTime();
        Thread.sleep(10);
        Check.that(System.nanoTime() - start >= 10_000_000, "a full sleep");
        Check.thrown(IllegalArgumentException.class, () -> Thread.sleep(-1));
        LockSupport.unpark(Thread.currentThread());
        LockSupport.park();
        LockSupport.parkUntil(System.currentTimeMillis() - 1);
        LockSupport.parkNanos(1000);
    }

    static void life() throws Exception {
        AtomicReference<Throwable> uncaught = new AtomicReference<>();
        RuntimeException failure = new RuntimeException();
        Thread thread = new Thread(() -> {
            Check.that(Thread.getAllStackTraces().containsKey(Thread.currentThread()), "listed");
            throw failure;
        });
        thread.setUncaughtExceptionHandler((dying, thrown) -> uncaught.set(thrown));
        Check.that(thread.getState() == Thread.State.NEW && !thread.isAlive(), "new");
        thread.start();
        thread.join();
        Check.same(failure, uncaught.get());
        Check.that(thread.getState() == Thread.State.TERMINATED && !thread.isAlive(), "ended");
        Check.that(!Thread.getAllStackTraces().containsKey(thread), "no longer listed");
        Check.thrown(IllegalThreadStateException.class, thread::start);
        Check.thrown(NullPointerException.class, () -> Thread.holdsLock(null));
    }

    static void awaitProgress() {
        for (long seen = progress; progress == seen;) Thread.yield();
    }

    static void stopAndSuspend() throws Exception {
        Worker spinner = new Worker(() -> {
            synchronized (LOCK) {
                while (true) progress++;
            }
        });
        awaitProgress();
        spinner.suspend();
        long suspendedAt = progress;
        System.gc();
        Thread.sleep(20);
        Check.equal(suspendedAt, progress);
        spinner.resume();
        awaitProgress();
        spinner.stop();
        spinner.join();
        Check.that(spinner.thrown instanceof ThreadDeath, "stopped while running");
        waitOnLock(1);

        Worker sleeper = new Worker(() -> Thread.sleep(Long.MAX_VALUE)).reaching(Thread.State.TIMED_WAITING);
        sleeper.stop();
        sleeper.join();
        Check.that(sleeper.thrown instanceof ThreadDeath, "stopped while asleep");
    }

    public static void main(String[] arguments) throws Exception {
        life();
        interrupts();
        timeouts();
        stopAndSuspend();
    }
}
