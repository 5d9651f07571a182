import com.sun.management.HotSpotDiagnosticMXBean;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.Callable;
import javax.management.ObjectName;

/** Times a class histogram and a heap dump of about 2 GB. Run it with -Xms3g -Xmx3g on any JVM. */
public class HeapInspection {
    record Order(long id, String customer, byte[] payload) {}

    static final Map<Long, Order> ORDERS = new HashMap<>();

    static Object histogram(String... options) throws Exception {
        return ManagementFactory.getPlatformMBeanServer().invoke(
                new ObjectName("com.sun.management:type=DiagnosticCommand"), "gcClassHistogram",
                new Object[] {options}, new String[] {String[].class.getName()});
    }

    static void time(String name, Callable<?> action) throws Exception {
        long start = System.nanoTime();
        action.call();
        System.out.printf("%-16s %6d ms%n", name, (System.nanoTime() - start) / 1_000_000);
    }

    public static void main(String[] arguments) throws Exception {
        histogram();
        for (long id = 0; id < 6_000_000; id++) ORDERS.put(id, new Order(id, "customer " + id, new byte[200]));
        System.gc();
        System.out.println(ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed() / (1 << 20) + " MB");

        time("histogram", () -> histogram());
        time("histogram -all", () -> histogram("-all"));
        Path file = Files.createTempDirectory("dump").resolve("heap.hprof");
        time("dump", () -> {
            ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class).dumpHeap(file.toString(), true);
            return null;
        });
        Files.delete(file);
        Files.delete(file.getParent());
    }
}
