import java.lang.management.GarbageCollectorMXBean;
import java.lang.management.ManagementFactory;
import java.util.Arrays;
import java.util.Locale;

/**
 * How pauses scale with the live heap: the cost of a full collection for each live byte, and of a
 * young one beside a clean old generation. The argument is the live megabytes; give the JVM a fixed
 * heap with room for them in old.
 */
public final class Scaling {
    private static final int DEPTH = 14, TREES_PER_MB = 2, YOUNG_COLLECTIONS = 41;
    static volatile Object sink;

    private static final class Node {
        final Node left, right;

        Node(int depth) {
            left = depth == 0 ? null : new Node(depth - 1);
            right = depth == 0 ? null : new Node(depth - 1);
        }
    }

    public static void main(String[] args) {
        Node[] trees = new Node[Integer.parseInt(args[0]) * TREES_PER_MB];
        Arrays.setAll(trees, i -> new Node(DEPTH));
        System.gc();
        for (int i = 0; i < trees.length; i += 16) trees[i] = null; // so that nearly everything moves
        long start = System.nanoTime();
        System.gc();
        double fullNanos = System.nanoTime() - start;
        long live = Runtime.getRuntime().totalMemory() - Runtime.getRuntime().freeMemory();

        long[] young = new long[YOUNG_COLLECTIONS];
        Arrays.setAll(young, i -> timeYoungCollection());
        Arrays.sort(young);
        System.out.printf(Locale.ROOT, "live %d MB: full %.3f ns/byte, young %.3f ms%n",
                live >> 20, fullNanos / live, young[young.length / 2] / 1e6);
        sink = trees;
    }

    /** Returns the time taken by the allocation that collects. */
    private static long timeYoungCollection() {
        for (long before = collections();;) {
            long start = System.nanoTime();
            sink = new byte[16 << 10];
            long nanos = System.nanoTime() - start;
            if (collections() != before) return nanos;
        }
    }

    private static long collections() {
        long count = 0;
        for (GarbageCollectorMXBean bean : ManagementFactory.getGarbageCollectorMXBeans()) count += bean.getCollectionCount();
        return count;
    }
}
