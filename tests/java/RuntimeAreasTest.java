// flags: -Xmx24m -Xss256k
// stress: 200000
import java.lang.ref.WeakReference;
import java.lang.reflect.InvocationTargetException;
import java.util.ArrayList;
import java.util.List;

/** Each area has a limit and an error, after which the program carries on. */
public class RuntimeAreasTest {
    static int depth;
    static Object sink;

    static void recurse() {
        depth++;
        recurse();
    }

    static synchronized void recurseLocking() {
        recurseLocking();
    }

    public static void recurseThroughNative() throws Throwable {
        try {
            RuntimeAreasTest.class.getMethod("recurseThroughNative").invoke(null);
        } catch (InvocationTargetException e) {
            throw e.getCause();
        }
    }

    static void stack() {
        StackOverflowError error = Check.thrown(StackOverflowError.class, RuntimeAreasTest::recurse);
        Check.that(depth > 1000, "a deep stack");
        Check.equal(1024, error.getStackTrace().length);
        Check.equal("recurse", error.getStackTrace()[0].getMethodName());
        Check.thrown(StackOverflowError.class, RuntimeAreasTest::recurseLocking);
        Check.that(!Thread.holdsLock(RuntimeAreasTest.class), "every level is unlocked");
        Check.thrown(StackOverflowError.class, RuntimeAreasTest::recurseThroughNative);
    }

    static void fillHeap() {
        List<long[]> all = new ArrayList<>();
        while (true) all.add(new long[8192]);
    }

    static void heap() {
        OutOfMemoryError first = Check.thrown(OutOfMemoryError.class, RuntimeAreasTest::fillHeap);
        Check.equal("fillHeap", first.getStackTrace()[0].getMethodName());
        for (int i = 0; i < 6; i++)
            Check.equal("Java heap space",
                    Check.thrown(OutOfMemoryError.class, RuntimeAreasTest::fillHeap).getMessage());
        Check.equal("Requested array size exceeds VM limit",
                Check.thrown(OutOfMemoryError.class, () -> sink = new byte[Integer.MAX_VALUE]).getMessage());
        Check.equal("-2",
                Check.thrown(NegativeArraySizeException.class, () -> sink = new int[0][-2]).getMessage());
    }

    static void strings() {
        for (String text : new String[] {"", "plain", "caf\u00e9", "\u4e16\u754c", "nul\0", "\ud83d\ude00"})
            Check.same(text, new String(text.toCharArray()).intern());
        String kept = new String(new char[] {'k', '1'}).intern();
        WeakReference<String> dropped = new WeakReference<>(new String(new char[] {'d', '1'}).intern());
        for (int i = 0; i < 20_000; i++) Integer.toString(i).intern();
        System.gc();
        Check.same(null, dropped.get());
        Check.same(kept, new String(kept).intern());
    }

    public static void main(String[] args) {
        stack();
        heap();
        strings();
    }
}
