import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;

/** The order of initialization, its failures, and threads that meet in it (JVMS 5.5). */
public class ClassInitializationTest {
    static final List<String> order = new ArrayList<>();

    interface Root {
        boolean noted = order.add("Root");

        default void root() {}
    }

    interface Plain extends Root {
        boolean noted = order.add("Plain");
    }

    static class Base {
        static boolean inherited = order.add("Base");
    }

    static class Derived extends Base implements Plain {
        static final int CONSTANT = 7;
        static boolean own = order.add("Derived");
    }

    static class Broken {
        static int value = Integer.parseInt("x");
    }

    static class BrokenChild extends Broken {}

    static class Ping {
        static int value = Pong.value + 1;
    }

    static class Pong {
        static int value = Ping.value + 10;
    }

    static final CountDownLatch entered = new CountDownLatch(1), released = new CountDownLatch(1);

    static class Slow {
        static int value;

        static {
            entered.countDown();
            try {
                released.await();
            } catch (InterruptedException impossible) {
                throw new AssertionError(impossible);
            }
            value = 42;
        }
    }

    static void order() throws Exception {
        Check.equal(0, new Derived[0].length);
        Check.that(Derived.inherited, "the field of Base");
        Check.equal(List.of("Base"), order);
        Check.equal(7, Derived.class.getDeclaredField("CONSTANT").getInt(null));
        Check.equal(List.of("Base", "Root", "Derived"), order);
        Check.equal(11, Ping.value);
    }

    static void failure() {
        Throwable first = Check.thrown(ExceptionInInitializerError.class, BrokenChild::new);
        Check.same(NumberFormatException.class, first.getCause().getClass());
        Throwable later = Check.thrown(NoClassDefFoundError.class, () -> Broken.value++);
        Check.equal("Could not initialize class ClassInitializationTest$Broken", later.getMessage());
        Check.equal("Exception java.lang.NumberFormatException: For input string: \"x\" [in thread \"main\"]",
                later.getCause().getMessage());
        Check.equal(first.getCause().getStackTrace(), later.getCause().getStackTrace());
        Check.thrown(NoClassDefFoundError.class, BrokenChild::new);
    }

    static void othersWait() throws InterruptedException {
        int[] seen = new int[3];
        Thread[] threads = new Thread[seen.length];
        for (int i = 0; i < threads.length; i++) {
            int index = i;
            (threads[i] = new Thread(() -> seen[index] = Slow.value)).start();
            entered.await();
        }
        threads[1].join(50);
        released.countDown();
        for (Thread thread : threads) thread.join();
        Check.equal(new int[] {42, 42, 42}, seen);
    }

    public static void main(String[] arguments) throws Exception {
        order();
        failure();
        othersWait();
    }
}
