import com.sun.management.ThreadMXBean;
import java.lang.management.ManagementFactory;

/** Once compiled, an object that never leaves its method is replaced by its fields. */
public class Escape {
    record Point(int x, int y) {}

    static final int CALLS = 1_000_000;
    static int total;

    static int distance(int x, int y) {
        Point point = new Point(x, y);
        return Math.abs(point.x()) + Math.abs(point.y());
    }

    static void work() {
        for (int i = 0; i < CALLS; i++) total += distance(i, -i);
    }

    public static void main(String[] arguments) {
        ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
        work();
        long before = threads.getCurrentThreadAllocatedBytes();
        work();
        System.out.println((threads.getCurrentThreadAllocatedBytes() - before) / CALLS + " bytes a call");
    }
}
