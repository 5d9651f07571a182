import java.lang.StackWalker.Option;
import java.lang.StackWalker.StackFrame;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.ref.WeakReference;
import java.net.URL;
import java.net.URLClassLoader;
import java.security.AccessControlContext;
import java.security.AccessControlException;
import java.security.AccessController;
import java.security.PrivilegedAction;
import java.security.ProtectionDomain;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;

/** Stack traces, StackWalker, and the methods that ask who is calling. */
@SuppressWarnings("removal")
public class StackTraceTest {
    static final int LINE_OF_NEW = 24;

    static Throwable create() {
        return new Custom();
    }

    static class Custom extends Exception {
        @Override public Throwable fillInStackTrace() {
            return super.fillInStackTrace();
        }
    }

    static class Holder {
        final Throwable made = new Throwable();
    }

    static <T> T below(int depth, Supplier<T> action) {
        return depth == 0 ? action.get() : below(depth - 1, action);
    }

    static List<String> methods(StackTraceElement[] trace) {
        return Arrays.stream(trace).map(StackTraceElement::getMethodName).toList();
    }

    static void traces() throws Throwable {
        Check.equal("StackTraceTest.create(StackTraceTest.java:" + LINE_OF_NEW + ")", create().getStackTrace()[0].toString());
        Check.equal("app", create().getStackTrace()[0].getClassLoaderName());
        Check.equal(List.of("<init>", "traces", "main"), methods(new Holder().made.getStackTrace()));
        Check.equal(List.of("create", "below", "traces", "main"), methods(below(0, StackTraceTest::create).getStackTrace()));
        Throwable viaHandle = (Throwable) MethodHandles.lookup()
                .findStatic(StackTraceTest.class, "create", MethodType.methodType(Throwable.class)).invoke();
        Check.equal(List.of("create", "traces", "main"), methods(viaHandle.getStackTrace()));
        Check.equal(1024, below(1500, Throwable::new).getStackTrace().length);

        StackTraceElement nativeFrame = Check.thrown(IllegalArgumentException.class, () -> Thread.sleep(-1)).getStackTrace()[0];
        Check.equal("java.base/java.lang.Thread.sleep(Native Method)", nativeFrame.toString());
        Check.equal(Object.class.getModule().getDescriptor().rawVersion().get(), nativeFrame.getModuleVersion());
    }

    public static class Isolated implements Supplier<Throwable> {
        @Override public Throwable get() {
            return new Throwable();
        }
    }

    static WeakReference<ClassLoader> isolatedLoader;

    @SuppressWarnings("unchecked")
    static Throwable fromIsolatedLoader() throws Exception {
        URL classes = StackTraceTest.class.getProtectionDomain().getCodeSource().getLocation();
        try (URLClassLoader loader = new URLClassLoader("isolated", new URL[] {classes}, null)) {
            isolatedLoader = new WeakReference<>(loader);
            return ((Supplier<Throwable>) loader.loadClass(Isolated.class.getName()).getConstructor().newInstance()).get();
        }
    }

    static void traceKeepsItsClasses() throws Exception {
        Throwable throwable = fromIsolatedLoader();
        System.gc();
        Check.that(isolatedLoader.get() != null, "the loader lives as long as the trace");
        Check.matches("^isolated//StackTraceTest.Isolated.get\\(StackTraceTest.java:\\d+\\)", throwable.getStackTrace()[0].toString());
    }

    static volatile boolean released;

    static void parkUntilReleased() {
        while (!released) LockSupport.park();
    }

    static void otherThreads() throws Exception {
        Thread thread = new Thread(StackTraceTest::parkUntilReleased);
        thread.start();
        List<String> seen;
        do seen = methods(thread.getStackTrace());
        while (seen.size() < 2 || !seen.subList(0, 2).equals(List.of("park", "park")));
        Check.equal("parkUntilReleased", seen.get(2));
        Check.equal("dumpThreads", Thread.getAllStackTraces().get(Thread.currentThread())[0].getMethodName());
        released = true;
        LockSupport.unpark(thread);
        thread.join();
        Check.equal(0, thread.getStackTrace().length);
    }

    static List<StackFrame> frames(Option... options) {
        return StackWalker.getInstance(java.util.Set.of(options)).walk(stream -> stream.toList());
    }

    static class Callee {
        public static Class<?> caller() {
            return StackWalker.getInstance(Option.RETAIN_CLASS_REFERENCE).getCallerClass();
        }
    }

    static void walker() throws Exception {
        Check.equal(300 + 5, below(300, () -> frames()).size());
        Check.equal(300 + 6, below(300, () -> frames(Option.SHOW_HIDDEN_FRAMES)).size());
        StackFrame top = frames(Option.RETAIN_CLASS_REFERENCE).get(0);
        Check.same(StackTraceTest.class, top.getDeclaringClass());
        Check.equal(MethodType.methodType(List.class, Option[].class), top.getMethodType());
        Check.matches("^StackTraceTest.frames\\(StackTraceTest.java:\\d+\\)$", top.toString());
        Check.that(top.getByteCodeIndex() > 0, "the index of the call");
        Check.same(StackTraceTest.class, Callee.class.getMethod("caller").invoke(null));
        Check.thrown(IllegalStateException.class, () -> StackWalker.getInstance().walk(stream -> stream).count());
    }

    static void callers() throws Exception {
        java.lang.reflect.Method lookup = MethodHandles.class.getMethod("lookup");
        for (int i = 0; i < 40; i++)
            Check.same(StackTraceTest.class, ((MethodHandles.Lookup) lookup.invoke(null)).lookupClass());
        class Peek extends SecurityManager {
            List<Class<?>> context() {
                return List.of(getClassContext());
            }
        }
        Check.equal(List.of(Peek.class, StackTraceTest.class, StackTraceTest.class), new Peek().context());
    }

    static void accessControl() {
        // The default policy grants this one to all code, and the other to none of ours.
        var granted = new java.util.PropertyPermission("java.version", "read");
        var withheld = new java.util.PropertyPermission("user.home", "read");
        PrivilegedAction<Object> check = () -> {
            AccessController.checkPermission(granted);
            return null;
        };
        AccessController.doPrivileged(check);
        Check.thrown(AccessControlException.class, () -> AccessController.checkPermission(withheld));
        var powerless = new AccessControlContext(new ProtectionDomain[] {new ProtectionDomain(null, null)});
        Check.thrown(AccessControlException.class, () -> AccessController.doPrivileged(check, powerless));
        AccessController.doPrivileged((PrivilegedAction<Object>) () -> AccessController.doPrivileged(check), powerless);
    }

    public static void main(String[] arguments) throws Throwable {
        traces();
        traceKeepsItsClasses();
        otherThreads();
        walker();
        callers();
        accessControl();
    }
}
