// flags: -Xms64m -Xmx64m -Xmn16m -XX:+UseSerialGC
// modes: interpreted default wide

import com.sun.management.GarbageCollectionNotificationInfo;
import com.sun.management.GarbageCollectorMXBean;
import com.sun.management.GcInfo;
import java.lang.management.ManagementFactory;
import java.lang.management.MemoryNotificationInfo;
import java.lang.management.MemoryPoolMXBean;
import java.lang.management.MemoryUsage;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import javax.management.Notification;
import javax.management.NotificationEmitter;
import javax.management.openmbean.CompositeData;

/** The pools' and collectors' figures and notifications follow what the program does. */
public class MemoryBeansTest {
    static final int MB = 1 << 20;
    static final MemoryPoolMXBean OLD = pool("Tenured Gen");
    static final GarbageCollectorMXBean FULL = collector("MarkSweepCompact");
    static byte[] kept;

    static MemoryPoolMXBean pool(String name) {
        for (MemoryPoolMXBean pool : ManagementFactory.getMemoryPoolMXBeans())
            if (pool.getName().equals(name)) return pool;
        throw new AssertionError("no pool " + name);
    }

    static GarbageCollectorMXBean collector(String name) {
        for (var bean : ManagementFactory.getGarbageCollectorMXBeans())
            if (bean.getName().equals(name)) return (GarbageCollectorMXBean) bean;
        throw new AssertionError("no collector " + name);
    }

    static BlockingQueue<Notification> listenTo(Object bean) {
        BlockingQueue<Notification> queue = new LinkedBlockingQueue<>();
        ((NotificationEmitter) bean).addNotificationListener((note, unused) -> queue.add(note), null, null);
        return queue;
    }

    static void shape() {
        MemoryUsage heap = ManagementFactory.getMemoryMXBean().getHeapMemoryUsage();
        Check.equal(64 * MB, heap.getInit());
        Check.equal(Runtime.getRuntime().maxMemory(), heap.getMax());
        Check.equal(48 * MB, OLD.getUsage().getMax());
        Check.equal(-1, pool("Metaspace").getUsage().getMax());
        Check.that(pool("Metaspace").getUsage().getUsed() > 0, "classes take memory");
        Check.equal(new String[] {"Eden Space", "Survivor Space"}, collector("Copy").getMemoryPoolNames());
        Check.equal(new String[] {"MarkSweepCompact"}, OLD.getMemoryManagerNames());
        Check.that(!pool("Eden Space").isUsageThresholdSupported(), "no threshold on Eden");
    }

    static void history() throws Exception {
        BlockingQueue<Notification> collections = listenTo(FULL);
        long count = FULL.getCollectionCount();
        kept = new byte[20 * MB];
        kept = null;
        System.gc();
        GcInfo last = FULL.getLastGcInfo();
        Check.equal(count + 1, FULL.getCollectionCount());
        Check.equal(count + 1, last.getId());
        Check.that(last.getMemoryUsageBeforeGc().get("Tenured Gen").getUsed() >= 20 * MB, "the array before");
        long after = last.getMemoryUsageAfterGc().get("Tenured Gen").getUsed();
        Check.that(after < 10 * MB, "no array after");
        Check.equal(after, OLD.getCollectionUsage().getUsed());
        Check.that(OLD.getPeakUsage().getUsed() >= 20 * MB, "the peak remembers the array");
        OLD.resetPeakUsage();
        Check.that(OLD.getPeakUsage().getUsed() < 10 * MB, "the peak forgets it");

        var told = GarbageCollectionNotificationInfo.from((CompositeData) collections.take().getUserData());
        Check.equal("System.gc()", told.getGcCause());
        Check.equal("end of major GC", told.getGcAction());
        Check.equal(last.getId(), told.getGcInfo().getId());
        Check.equal(after, told.getGcInfo().getMemoryUsageAfterGc().get("Tenured Gen").getUsed());
    }

    static void expect(BlockingQueue<Notification> warnings, String type, long count) throws Exception {
        Notification warning = warnings.take();
        Check.equal(type, warning.getType());
        MemoryNotificationInfo info = MemoryNotificationInfo.from((CompositeData) warning.getUserData());
        Check.equal("Tenured Gen", info.getPoolName());
        Check.equal(count, info.getCount());
        Check.that(info.getUsage().getUsed() >= 20 * MB, "usage above the threshold");
    }

    static void thresholds() throws Exception {
        BlockingQueue<Notification> warnings = listenTo(ManagementFactory.getMemoryMXBean());
        OLD.setUsageThreshold(20 * MB);
        OLD.setCollectionUsageThreshold(20 * MB);
        for (int round = 1; round <= 2; round++) {
            kept = new byte[20 * MB];
            expect(warnings, MemoryNotificationInfo.MEMORY_THRESHOLD_EXCEEDED, round);
            System.gc();
            expect(warnings, MemoryNotificationInfo.MEMORY_COLLECTION_THRESHOLD_EXCEEDED, round);
            kept = null;
            System.gc();
        }
    }

    public static void main(String[] arguments) throws Exception {
        shape();
        history();
        thresholds();
    }
}
