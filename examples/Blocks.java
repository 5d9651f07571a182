import java.lang.management.ManagementFactory;
import java.lang.management.MemoryPoolMXBean;
import java.lang.management.MemoryType;
import java.util.ArrayList;
import java.util.List;

/**
 * Follows a script, so that one program can show each rule of allocation and promotion.
 *
 * <pre>
 * keep=N   allocate one array of N MB, and keep it
 * drop     let go of all that was kept
 * churn    allocate garbage until there has been a collection
 * show     print the whole megabytes in each space
 * </pre>
 */
public class Blocks {
    static final int MB = 1 << 20;
    static final List<MemoryPoolMXBean> POOLS = ManagementFactory.getMemoryPoolMXBeans();
    static final List<byte[]> kept = new ArrayList<>();
    static byte[] garbage;

    static void churn() {
        Runtime runtime = Runtime.getRuntime();
        for (long free = Long.MAX_VALUE; runtime.freeMemory() <= free; garbage = new byte[1024])
            free = runtime.freeMemory();
    }

    static void show() {
        List<String> spaces = new ArrayList<>();
        for (MemoryPoolMXBean pool : POOLS)
            if (pool.getType() == MemoryType.HEAP)
                spaces.add(pool.getName() + " " + pool.getUsage().getUsed() / MB + " MB");
        System.out.println(String.join(", ", spaces));
    }

    public static void main(String[] steps) {
        System.gc(); // moves what start-up left out of the young generation
        for (String step : steps) {
            if (step.startsWith("keep=")) kept.add(new byte[Integer.parseInt(step.substring(5)) * MB]);
            else if (step.equals("drop")) kept.clear();
            else if (step.equals("churn")) churn();
            else if (step.equals("show")) show();
            else throw new IllegalArgumentException("no such step: " + step);
        }
    }
}
