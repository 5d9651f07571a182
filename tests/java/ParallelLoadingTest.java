// javac: --add-exports java.base/jdk.internal.org.objectweb.asm=ALL-UNNAMED
// flags: --add-exports=java.base/jdk.internal.org.objectweb.asm=ALL-UNNAMED
// flags: -XX:MetaspaceSize=4m
// stress: 20000
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.FutureTask;
import java.util.function.IntSupplier;
import jdk.internal.org.objectweb.asm.Opcodes;

/** Threads that load the same classes agree, and hot code outlives the classes that it called. */
public class ParallelLoadingTest implements Opcodes {
    static final int THREADS = 4;

    static <T> List<T> onEachThread(Callable<T> work) throws Exception {
        CyclicBarrier start = new CyclicBarrier(THREADS);
        List<FutureTask<T>> tasks = new ArrayList<>();
        for (int i = 0; i < THREADS; i++) {
            tasks.add(new FutureTask<>(() -> {
                start.await();
                return work.call();
            }));
            new Thread(tasks.get(i)).start();
        }
        List<T> results = new ArrayList<>();
        for (FutureTask<T> task : tasks) results.add(task.get());
        return results;
    }

    static void threadsAgree() throws Exception {
        String[] names = {"javax.swing.JTable", "javax.swing.JTree", "java.sql.Date", "java.sql.Timestamp",
            "java.sql.SQLDataException", "com.sun.source.util.TreePathScanner", "com.sun.source.util.JavacTask"};
        ClassLoader loader = ClassLoader.getSystemClassLoader();
        List<List<Class<?>>> results = onEachThread(() -> {
            List<Class<?>> loaded = new ArrayList<>();
            boolean throughJava = Thread.currentThread().getId() % 2 == 0;
            for (String name : names)
                loaded.add((throughJava ? loader.loadClass(name) : Class.forName(name, false, loader)).arrayType());
            return loaded;
        });
        for (List<Class<?>> result : results) Check.equal(results.get(0), result);
    }

    /** A extends B extends A, and each is defined only once two threads hold the locks of both. */
    static class CircularLoader extends ClassLoader {
        static {
            registerAsParallelCapable();
        }

        final CountDownLatch bothLocked = new CountDownLatch(2), firstWantsB = new CountDownLatch(1);

        @Override
        protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
            if (name.equals("B") && Thread.holdsLock(getClassLoadingLock("A"))) firstWantsB.countDown();
            return super.loadClass(name, resolve);
        }

        @Override
        protected Class<?> findClass(String name) throws ClassNotFoundException {
            bothLocked.countDown();
            try {
                (name.equals("A") ? bothLocked : firstWantsB).await();
            } catch (InterruptedException impossible) {
                throw new AssertionError(impossible);
            }
            byte[] bytes = new ClassMaker(name, name.equals("A") ? "B" : "A").bytes();
            return defineClass(name, bytes, 0, bytes.length);
        }
    }

    static void aCycleIsNoDeadlock() throws Exception {
        ClassLoader loader = new CircularLoader();
        var first = new FutureTask<>(() -> Check.thrown(ClassCircularityError.class, () -> loader.loadClass("A")));
        new Thread(first).start();
        Check.thrown(ClassCircularityError.class, () -> loader.loadClass("B"));
        first.get();
    }

    static void aLoaderThatWaitsIsAskedOnce() throws Exception {
        CountDownLatch entered = new CountDownLatch(1);
        ClassLoader loader = new ClassLoader(null) {
            @Override
            protected Class<?> findClass(String name) {
                entered.countDown();
                try {
                    wait();
                } catch (InterruptedException impossible) {
                    throw new AssertionError(impossible);
                }
                byte[] bytes = new ClassMaker(name).bytes();
                return defineClass(name, bytes, 0, bytes.length);
            }
        };
        var first = new FutureTask<Class<?>>(() -> Class.forName("A", false, loader));
        new Thread(first).start();
        entered.await();
        Thread.currentThread().interrupt();
        Class<?> second = Class.forName("A", false, loader);
        Check.that(Thread.interrupted(), "the interrupt is kept");
        Check.same(first.get(), second);
    }

    static IntSupplier constant(int value) throws Exception {
        ClassMaker made = new ClassMaker("Constant", ClassMaker.OBJECT, "java/util/function/IntSupplier")
                .method(ACC_PUBLIC, "getAsInt", "()I", code -> {
                    code.visitLdcInsn(value);
                    code.visitInsn(IRETURN);
                });
        return (IntSupplier) new ClassMaker.Loader(made).loadClass("Constant").getConstructor().newInstance();
    }

    static long sum(IntSupplier supplier, int count) {
        long total = 0;
        for (int i = 0; i < count; i++) total += supplier.getAsInt();
        return total;
    }

    static void classesComeAndGo(int rounds) throws Exception {
        onEachThread(() -> {
            for (int round = 0; round < rounds; round++) {
                Check.equal(5000L * round, sum(constant(round), 5000));
                if (round % 10 == 0) System.gc();
            }
            return null;
        });
    }

    public static void main(String[] arguments) throws Exception {
        threadsAgree();
        aCycleIsNoDeadlock();
        aLoaderThatWaitsIsAskedOnce();
        classesComeAndGo(30);
    }
}
