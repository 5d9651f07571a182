// flags: -esa

import static java.lang.invoke.MethodType.methodType;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandleInfo;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.invoke.MutableCallSite;
import java.lang.invoke.VarHandle;
import java.lang.invoke.WrongMethodTypeException;
import java.nio.ByteOrder;
import java.util.List;
import java.util.function.DoubleSupplier;
import java.util.function.Function;
import java.util.function.Supplier;

/** Method handles, var handles and lambdas, with the library's own assertions on. */
public class MethodHandleTest {
    static final MethodHandles.Lookup LOOKUP = MethodHandles.lookup();
    static final MethodType TO_STRING = methodType(String.class);

    interface Named {
        default String name() { return "default"; }
        private String secret() { return "secret"; }
    }

    static class Base implements Named {
        static long total = 5;
        volatile int count;
        Object item;

        String open() { return "base"; }
        final String fixed() { return "fixed"; }
    }

    static class Derived extends Base {
        static final MethodHandles.Lookup OWN = MethodHandles.lookup();

        @Override public String name() { return "derived"; }
        @Override String open() { return "derived"; }
    }

    static boolean initialized;

    static class Lazy {
        static { initialized = true; }
        static void touch() {}
    }

    static double mix(byte b, long j, float f, double d, char c) {
        return b + j + f + d + c;
    }

    static void calls() throws Throwable {
        Base derived = new Derived();
        Check.equal("derived", (String) LOOKUP.findVirtual(Base.class, "open", TO_STRING).invokeExact(derived));
        Check.equal("fixed", LOOKUP.findVirtual(Base.class, "fixed", TO_STRING).invoke(derived));
        Check.equal("derived", LOOKUP.findVirtual(Named.class, "name", TO_STRING).invoke(derived));
        Check.equal("secret", LOOKUP.findVirtual(Named.class, "secret", TO_STRING).invoke(derived));
        Check.equal("base", Derived.OWN.findSpecial(Base.class, "open", TO_STRING, Derived.class).invoke(derived));
        MethodHandle inherited = LOOKUP.findVirtual(Base.class, "name", TO_STRING);
        Check.equal("default", inherited.invoke(new Base()));
        Check.equal("derived", inherited.invoke(derived));
        Check.equal("[]", LOOKUP.findVirtual(List.class, "toString", TO_STRING).invoke(List.of()));
        Check.equal("derived", LOOKUP.unreflect(Named.class.getMethod("name")).invoke(derived));
        Check.same(Base.class, LOOKUP.findConstructor(Base.class, methodType(void.class)).invoke().getClass());

        MethodHandle mix = LOOKUP.findStatic(MethodHandleTest.class, "mix",
                methodType(double.class, byte.class, long.class, float.class, double.class, char.class));
        Check.equal(74.75, (double) mix.invokeExact((byte) -1, 10L, 0.5f, 0.25, 'A'));
        Check.equal((Object) 74.75, MethodHandles.insertArguments(mix, 1, 10L, 0.5f).invokeWithArguments((byte) -1, 0.25, 'A'));
        Check.equal("invokeStatic MethodHandleTest.mix:(byte,long,float,double,char)double", LOOKUP.revealDirect(mix).toString());
        Check.equal(MethodHandleInfo.REF_invokeVirtual, LOOKUP.revealDirect(inherited).getReferenceKind());

        MethodHandle touch = LOOKUP.findStatic(Lazy.class, "touch", methodType(void.class));
        Check.that(!initialized, "finding a method does not initialize its class");
        touch.invokeExact();
        Check.that(initialized, "calling it does");
    }

    static void errors() throws Throwable {
        MethodHandle open = LOOKUP.findVirtual(Base.class, "open", TO_STRING), missing = null;
        Check.thrown(WrongMethodTypeException.class, () -> { open.invokeExact("text"); });
        Check.thrown(ClassCastException.class, () -> open.invoke((Object) "text"));
        Check.thrown(NullPointerException.class, () -> open.invoke((Base) null));
        Check.thrown(NullPointerException.class, () -> missing.invoke());
        Check.thrown(NoSuchMethodException.class, () -> LOOKUP.findVirtual(Base.class, "absent", TO_STRING));
        Check.thrown(NoSuchFieldException.class, () -> LOOKUP.findGetter(Base.class, "count", long.class));
        Check.thrown(IllegalAccessException.class, () -> LOOKUP.findStatic(Base.class, "open", TO_STRING));
        Check.thrown(IllegalAccessException.class, () -> LOOKUP.findGetter(Base.class, "total", long.class));
        Check.thrown(IllegalAccessException.class, () -> LOOKUP.findVirtual(String.class, "isLatin1", methodType(boolean.class)));
        Check.thrown(NoSuchMethodException.class, () -> LOOKUP.findVirtual(Base.class, "x".repeat(70000), TO_STRING));
    }

    static void fields() throws Throwable {
        Base base = new Base();
        LOOKUP.findSetter(Derived.class.getSuperclass(), "count", int.class).invoke(base, 3);
        Check.equal(3, (int) LOOKUP.unreflectGetter(Base.class.getDeclaredField("count")).invoke(base));
        LOOKUP.findStaticSetter(Derived.class, "total", long.class).invoke(1L << 40);
        Check.equal(1L << 40, Base.total);

        VarHandle count = LOOKUP.findVarHandle(Base.class, "count", int.class);
        Check.that(count.compareAndSet(base, 3, 4) && !count.compareAndSet(base, 3, 5), "one swap");
        count.getAndAdd(base, 10); // the result is dropped by a call of a void descriptor
        Check.equal(14, (long) count.getVolatile(base));
        VarHandle item = LOOKUP.findVarHandle(Base.class, "item", Object.class);
        Check.same(null, item.getAndSet(base, "new"));
        Check.equal("new", base.item);
        byte[] bytes = new byte[8];
        MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.BIG_ENDIAN).setVolatile(bytes, 0, 258L);
        Check.equal(new byte[] {0, 0, 0, 0, 0, 0, 1, 2}, bytes);
    }

    static final MutableCallSite SITE = new MutableCallSite(MethodHandles.constant(int.class, 1));
    static final MethodHandle THROUGH_SITE = SITE.dynamicInvoker();

    static int sumThroughSite() throws Throwable {
        int sum = 0;
        for (int i = 0; i < 20_000; i++) sum += (int) THROUGH_SITE.invokeExact();
        return sum;
    }

    static void callSites() throws Throwable {
        for (int value = 1; value <= 4; value++) {
            SITE.setTarget(MethodHandles.constant(int.class, value));
            Check.equal(20_000 * value, sumThroughSite());
        }
    }

    record Pair(long first, String second) {}

    static void bootstraps() {
        long whole = 1L << 33;
        double fraction = 0.5;
        DoubleSupplier capturing = () -> whole + fraction;
        Check.equal(8589934592.5, capturing.getAsDouble());
        Supplier<Base> constructor = Derived::new;
        Function<Named, String> name = Named::name;
        Check.equal("derived", name.apply(constructor.get()));
        Check.that(name.getClass().isHidden(), "a lambda's class is hidden");
        char letter = 'c';
        Check.equal("8589934592 0.5 c null", whole + " " + fraction + " " + letter + " " + null);
        Check.equal("Pair[first=1, second=b]", new Pair(1, "b").toString());
        Check.equal(new Pair(1, "b"), new Pair(1, "b"));
    }

    public static void main(String[] arguments) throws Throwable {
        calls();
        errors();
        fields();
        callSites();
        bootstraps();
    }
}
