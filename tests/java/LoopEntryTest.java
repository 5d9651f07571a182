// flags: -Xbatch -XX:BackEdgeThreshold=1000 -XX:+PrintCompilation -Xss256k
// flags: -XX:CompileCommand=compileonly,LoopEntryTest::*
// modes: default wide stress
// expect: % +LoopEntryTest::mixedLocals @
// expect: % +LoopEntryTest::nested @
// expect: %s! +LoopEntryTest::locked @
// expect: % +LoopEntryTest::throwing @
// expect: % +LoopEntryTest::phases @ .* made not entrant

/** On-stack replacement: compiled code takes over a loop that the interpreter began. */
public class LoopEntryTest {
    static final int TRIPS = 10_000;

    static String mixedLocals(long seed, float scale) {
        StringBuilder text = new StringBuilder("t");
        long count = seed;
        double total = 0;
        for (int i = 0; i < TRIPS; i++) {
            count += i;
            total += scale;
            escaped = new int[3];
        }
        return text.append(count).append(':').append(total).toString();
    }

    static Object escaped;

    static long nested() {
        long sum = 0;
        for (int outer = 0; outer < 4; outer++) {
            for (int inner = 0; inner < TRIPS; inner++) sum += outer;
            sum++;
        }
        return sum;
    }

    static synchronized boolean locked(Object lock) {
        int held = 0;
        synchronized (lock) {
            for (int i = 0; i < TRIPS; i++)
                if (Thread.holdsLock(lock)) held++;
        }
        return held == TRIPS && !Thread.holdsLock(lock) && Thread.holdsLock(LoopEntryTest.class);
    }

    static int progress;

    static void throwing(int[] array) {
        for (int i = 0; ; i++) array[i] = progress = i;
    }

    /** Each phase leaves compiled code and enters it again, which must not deepen the stack. */
    static int phases() {
        int sum = 0;
        for (int i = 0; i < 8 * TRIPS; i++) {
            switch (i / TRIPS) {
                case 0 -> sum += 1;
                case 1 -> sum += 2;
                case 2 -> sum += 3;
                case 3 -> sum += 4;
                case 4 -> sum += 5;
                case 5 -> sum += 6;
                case 6 -> sum += 7;
                default -> sum += new Throwable().getStackTrace().length * 100;
            }
        }
        return sum;
    }

    public static void main(String[] args) {
        Check.equal("t" + ((1L << 40) + 49_995_000) + ":5000.0", mixedLocals(1L << 40, 0.5f));
        Check.equal(6L * TRIPS + 4, nested());
        Check.that(locked(new Object()), "locks are held inside the loop, and released in order");
        Check.that(!Thread.holdsLock(LoopEntryTest.class), "the method's lock is released");
        Check.thrown(ArrayIndexOutOfBoundsException.class, () -> throwing(new int[TRIPS]));
        Check.equal(TRIPS, progress);
        Check.equal((28 + 200) * TRIPS, phases());
    }
}
