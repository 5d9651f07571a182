// modes: default
// javac: -XDignore.symbol.file

import java.io.FileInputStream;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicLong;
import sun.misc.Unsafe;

/** Children that run into the limits that the system sets, and one with 10,000 threads. */
public class ProcessLimitsTest {
    static void await(CountDownLatch latch) {
        try {
            latch.await();
        } catch (InterruptedException impossible) {
            throw new AssertionError(impossible);
        }
    }

    static long sumOfSquares() {
        long sum = 0;
        for (long i = 0; i < 1_000_000; i++) sum += i * i;
        return sum;
    }

    /** What needs the compiler's thread, the collector's, and classes from the image. */
    static void work() {
        System.gc();
        System.out.println("worked " + java.math.BigInteger.valueOf(sumOfSquares()));
    }

    static final String WORKED = "^worked 333332833333500000$";

    static class ManyThreads {
        public static void main(String[] arguments) throws InterruptedException {
            int wanted = Integer.parseInt(arguments[0]);
            CountDownLatch release = new CountDownLatch(1);
            AtomicLong sum = new AtomicLong();
            List<Thread> threads = new ArrayList<>();
            try {
                while (threads.size() < wanted) {
                    Long number = (long) threads.size();
                    Thread thread = new Thread(() -> {
                        await(release);
                        sum.addAndGet(number);
                    });
                    thread.start();
                    threads.add(thread);
                }
            } catch (OutOfMemoryError refused) {
                System.out.println(refused.getMessage());
            }
            work();
            release.countDown();
            for (Thread thread : threads) thread.join();
            Check.equal((long) threads.size() * (threads.size() - 1) / 2, sum.get());
            System.out.println("joined " + threads.size());
        }
    }

    static class ManyFiles {
        public static void main(String[] arguments) throws IOException {
            List<FileInputStream> files = new ArrayList<>();
            Runnable work = ProcessLimitsTest::work;
            ManagementFactory.getThreadMXBean();
            try {
                for (;;) files.add(new FileInputStream("/dev/null"));
            } catch (IOException refused) {
                System.out.println(refused.getMessage());
            }
            Thread thread = new Thread(work);
            thread.start();
            ManagementFactory.getThreadMXBean().dumpAllThreads(true, true);
            System.out.println("processors " + Runtime.getRuntime().availableProcessors());
        }
    }

    static class NativeMemory {
        public static void main(String[] arguments) throws ReflectiveOperationException {
            var field = Unsafe.class.getDeclaredField("theUnsafe");
            field.setAccessible(true);
            Unsafe unsafe = (Unsafe) field.get(null);
            long[] blocks = new long[4096];
            try {
                for (int i = 0;; i++) blocks[i] = unsafe.allocateMemory(1 << 20);
            } catch (OutOfMemoryError refused) {
                for (long block : blocks) unsafe.freeMemory(block);
                System.out.println(refused.getMessage());
            }
            work();
        }
    }

    static Child limited(String limit, Class<?> program, String... arguments) throws Exception {
        List<String> command = new ArrayList<>(List.of("sh", "-c", "ulimit " + limit + " && exec \"$@\"", "sh",
                Path.of(System.getProperty("java.home"), "bin/java").toString(), "-Xmx32m",
                "-cp", System.getProperty("java.class.path"), program.getName()));
        command.addAll(List.of(arguments));
        Process process = new ProcessBuilder(command).redirectErrorStream(true).start();
        String output = new String(process.getInputStream().readAllBytes());
        return new Child(process.waitFor(), output);
    }

    public static void main(String[] arguments) throws Exception {
        Child.java("-Xmx64m", ManyThreads.class.getName(), "10000").exits(0).prints(WORKED, "^joined 10000$");
        limited("-v 2000000", ManyThreads.class, "10000").exits(0).prints("unable to create native thread", WORKED);
        limited("-n 64", ManyFiles.class).exits(0).prints("Too many open files", "^processors [1-9]", WORKED).omits("Exception");
        limited("-v 2000000", NativeMemory.class).exits(0).prints("Unable to allocate 1048576 bytes", WORKED);
    }
}
