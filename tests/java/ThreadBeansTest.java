// expect: \[gc\] GC\(\d+\) Pause Full \(System.gc\(\)\)

import com.sun.management.HotSpotDiagnosticMXBean;
import com.sun.management.ThreadMXBean;
import com.sun.management.VMOption;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadInfo;
import java.util.Arrays;
import java.util.concurrent.locks.ReentrantLock;
import javax.management.ObjectName;
import javax.management.ReflectionException;
import javax.management.RuntimeMBeanException;

/** The thread, runtime and diagnostic beans. */
public class ThreadBeansTest {
    static final ThreadMXBean THREADS = (ThreadMXBean) ManagementFactory.getThreadMXBean();
    static final ReentrantLock EXPLICIT = new ReentrantLock();
    static byte[] kept;

    static Thread start(Runnable body) {
        Thread thread = new Thread(body);
        thread.setDaemon(true);
        thread.start();
        return thread;
    }

    static void await(Thread thread, Thread.State state) throws InterruptedException {
        while (thread.getState() != state) Thread.sleep(1);
    }

    static synchronized void holdMonitor() {
        while (!EXPLICIT.isLocked()) Thread.yield();
        EXPLICIT.lock();
    }

    static void deadlock() throws Exception {
        THREADS.setThreadContentionMonitoringEnabled(true);
        Check.same(null, THREADS.findDeadlockedThreads());
        Thread left = start(ThreadBeansTest::holdMonitor);
        while (THREADS.getThreadInfo(new long[] {left.getId()}, true, false)[0].getLockedMonitors().length == 0)
            Thread.sleep(1);
        Thread right = start(() -> {
            EXPLICIT.lock();
            holdMonitor();
        });
        await(right, Thread.State.BLOCKED);
        while (!EXPLICIT.hasQueuedThreads()) Thread.sleep(1);
        await(left, Thread.State.WAITING);
        Thread.sleep(20);

        long[] ids = THREADS.findDeadlockedThreads();
        Arrays.sort(ids);
        Check.equal(new long[] {left.getId(), right.getId()}, ids);
        Check.same(null, THREADS.findMonitorDeadlockedThreads());
        ThreadInfo[] infos = THREADS.getThreadInfo(ids, true, true);
        Check.equal(right.getId(), infos[0].getLockOwnerId());
        Check.equal("holdMonitor", infos[0].getLockedMonitors()[0].getLockedStackFrame().getMethodName());
        Check.that(infos[0].getWaitedTime() >= 20, "the time parked so far");
        Check.equal(left.getId(), infos[1].getLockOwnerId());
        Check.equal(System.identityHashCode(ThreadBeansTest.class), infos[1].getLockInfo().getIdentityHashCode());
        Check.equal(0, infos[1].getLockedMonitors().length);
        Check.equal(1, infos[1].getLockedSynchronizers().length);
        Check.that(infos[1].getBlockedCount() >= 1 && infos[1].getBlockedTime() >= 20, "the time blocked so far");
        Check.equal(2, THREADS.getThreadInfo(left.getId(), 2).getStackTrace().length);
        THREADS.setThreadContentionMonitoringEnabled(false);
        Check.equal(-1, THREADS.getThreadInfo(right.getId()).getBlockedTime());
    }

    static void usage() throws Exception {
        long own = THREADS.getCurrentThreadAllocatedBytes();
        kept = new byte[4_000_000];
        long grown = THREADS.getThreadAllocatedBytes(Thread.currentThread().getId()) - own;
        Check.that(grown >= 4_000_000 && grown < 5_000_000, "about 4 MB, not " + grown);

        long cpu = THREADS.getCurrentThreadCpuTime(), started = THREADS.getTotalStartedThreadCount();
        Thread ended = start(() -> {});
        ended.join();
        Check.that(THREADS.getCurrentThreadCpuTime() > cpu, "the clock runs");
        Check.equal(started + 1, THREADS.getTotalStartedThreadCount());
        Check.equal(-1, THREADS.getThreadCpuTime(ended.getId()));
        Check.same(null, THREADS.getThreadInfo(ended.getId()));
        Check.equal(THREADS.getThreadCount(), THREADS.dumpAllThreads(false, false, 0).length);
    }

    static void diagnostics() throws Exception {
        var bean = ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class);
        Check.equal("8", bean.getVMOption("SurvivorRatio").getValue());
        bean.setVMOption("HeapDumpPath", "a b");
        bean.setVMOption("HeapDumpOnOutOfMemoryError", "true");
        bean.setVMOption("MinHeapFreeRatio", "12");
        Check.equal("a b", bean.getVMOption("HeapDumpPath").getValue());
        Check.equal("true", bean.getVMOption("HeapDumpOnOutOfMemoryError").getValue());
        Check.equal("12", bean.getVMOption("MinHeapFreeRatio").getValue());
        Check.same(VMOption.Origin.MANAGEMENT, bean.getVMOption("MinHeapFreeRatio").getOrigin());
        Check.that(bean.getDiagnosticOptions().stream().anyMatch(o -> o.getName().equals("HeapDumpPath")), "listed");
        Check.thrown(IllegalArgumentException.class, () -> bean.setVMOption("MinHeapFreeRatio", "101"));
        Check.thrown(IllegalArgumentException.class, () -> bean.setVMOption("NewRatio", "3"));
        Check.thrown(IllegalArgumentException.class, () -> bean.getVMOption("Absent"));

        Check.matches("^ +1: +\\d+ +\\d{7,} +\\[B \\(java.base@17", command("gcClassHistogram", "-all"));
        Check.matches("^    static ThreadBeansTest.kept -> byte\\[\\] \\(1\\)$", command("gcRetainers"));
        Check.thrown(ReflectionException.class, () -> command("gcHeapDump", "any file"));
        Check.thrown(RuntimeMBeanException.class, () -> command("gcClassHistogram", "\nGC.heap_dump any"));
    }

    static String command(String name, String... arguments) throws Exception {
        return (String) ManagementFactory.getPlatformMBeanServer().invoke(
                new ObjectName("com.sun.management:type=DiagnosticCommand"), name,
                arguments.length == 0 ? null : new Object[] {arguments},
                arguments.length == 0 ? null : new String[] {String[].class.getName()});
    }

    public static void main(String[] arguments) throws Exception {
        deadlock();
        usage();
        diagnostics();
        Check.equal(ProcessHandle.current().pid(), ManagementFactory.getRuntimeMXBean().getPid());
        Check.that(ManagementFactory.getRuntimeMXBean().getInputArguments().contains("-ea"), "its options");
        Check.equal(Runtime.getRuntime().maxMemory(), ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getMax());
        ManagementFactory.getMemoryMXBean().setVerbose(true);
        System.gc();
    }
}
