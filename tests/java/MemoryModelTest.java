// modes: interpreted default compiled wide

import java.lang.invoke.VarHandle;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.IntConsumer;

/** Litmus tests: two threads race over fresh cells, and no cell may show a forbidden outcome. */
public class MemoryModelTest {
    static final int CELLS = 100_000, STRIDE = 50;

    static class Cell {
        volatile int x, y;
        int plainX, plainY;
        Frozen published;
        int first, second;
    }

    record Frozen(int value, int[] values) {}

    interface Actor {
        void act(Cell cell);
    }

    interface Outcome {
        boolean isForbidden(Cell cell);
    }

    static void inTwoThreads(IntConsumer body) throws InterruptedException {
        Thread other = new Thread(() -> body.accept(1));
        other.start();
        body.accept(0);
        other.join();
    }

    /** The threads meet every few cells, so that they work on the same ones at the same time. */
    static void race(String name, Actor left, Actor right, Outcome outcome) throws InterruptedException {
        Cell[] cells = new Cell[CELLS];
        for (int i = 0; i < CELLS; i++) cells[i] = new Cell();
        AtomicInteger arrivals = new AtomicInteger();
        inTwoThreads(side -> {
            Actor actor = side == 0 ? left : right;
            for (int start = 0; start < CELLS; start += STRIDE) {
                arrivals.incrementAndGet();
                for (int spins = 0; spins < 2000 && arrivals.get() < 2 * (start / STRIDE + 1); spins++)
                    Thread.onSpinWait();
                for (int i = start; i < start + STRIDE; i++) actor.act(cells[i]);
            }
        });
        for (Cell cell : cells) Check.that(!outcome.isForbidden(cell), name);
    }

    static void orderings() throws InterruptedException {
        race("a volatile store is seen before a later volatile load",
                c -> { c.x = 1; c.first = c.y; },
                c -> { c.y = 1; c.second = c.x; },
                c -> c.first == 0 && c.second == 0);
        race("so is a plain one, across a full fence",
                c -> { c.plainX = 1; VarHandle.fullFence(); c.first = c.plainY; },
                c -> { c.plainY = 1; VarHandle.fullFence(); c.second = c.plainX; },
                c -> c.first == 0 && c.second == 0);
        race("a volatile store publishes earlier ones",
                c -> { c.plainX = 1; c.y = 1; },
                c -> { c.second = c.plainX; c.first = c.y; c.second = c.plainX; },
                c -> c.first == 1 && c.second == 0);
        race("final fields are set before their object is seen",
                c -> c.published = new Frozen(1, new int[] {1}),
                c -> { Frozen seen = c.published; c.first = seen == null ? 2 : seen.value + seen.values[0]; },
                c -> c.first != 2);
        Actor increment = c -> {
            synchronized (c) {
                c.plainX++;
            }
        };
        race("a monitor excludes", increment, increment, c -> c.plainX != 2);
    }

    static volatile long wide;
    static volatile boolean released;
    static int payload;

    static void atomicity() throws InterruptedException {
        AtomicLong total = new AtomicLong(), torn = new AtomicLong();
        inTwoThreads(side -> {
            for (int i = 0; i < CELLS; i++) {
                total.addAndGet(1L << 31);
                wide = -side;
                long seen = wide;
                if (seen != 0 && seen != -1) torn.incrementAndGet();
            }
        });
        Check.equal((long) CELLS << 32, total.get());
        Check.equal(0, torn.get());
    }

    /** The loop is hot long before the store, so a compiler that hoists its load hangs here. */
    static void progress() throws InterruptedException {
        AtomicInteger seen = new AtomicInteger();
        Thread waiter = new Thread(() -> {
            while (!released) continue;
            seen.set(payload);
        });
        waiter.start();
        Thread.sleep(100);
        payload = 42;
        released = true;
        waiter.join();
        Check.equal(42, seen.get());
    }

    public static void main(String[] arguments) throws InterruptedException {
        orderings();
        atomicity();
        progress();
    }
}
