import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.reflect.Array;
import java.lang.reflect.Constructor;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.List;
import java.util.function.IntBinaryOperator;

/** Calls, construction and array access through reflection, with their conversions and errors. */
public class ReflectiveCallTest {
    interface Named {
        default String name() {
            return "default";
        }
    }

    static class Base implements Named {
        final double seed;

        Base(long whole, double fraction) {
            if (whole < 0) throw new IllegalStateException("negative");
            seed = whole + fraction;
        }

        String open() { return "base"; }
        private String closed() { return "base"; }
    }

    static class Derived extends Base {
        Derived() { super(0, 0); }
        @Override public String name() { return "derived"; }
        @Override String open() { return "derived"; }
        String closed() { return "derived"; }
    }

    static class Broken {
        static final int VALUE = Integer.parseInt("x");
        static void touch() {}
    }

    static String all(boolean z, byte b, char c, short s, int i, long j, float f, double d, Object o) {
        return List.of(z, b, c, s, i, j, f, d, o).toString();
    }

    static byte narrow(int value) {
        return (byte) value;
    }

    static void refused(String message, Check.Action action) {
        Check.equal(message, Check.thrown(IllegalArgumentException.class, action).getMessage());
    }

    static void arguments() throws Exception {
        Method all = ReflectiveCallTest.class.getDeclaredMethod("all", boolean.class, byte.class, char.class,
                short.class, int.class, long.class, float.class, double.class, Object.class);
        Method narrow = ReflectiveCallTest.class.getDeclaredMethod("narrow", int.class);
        refused("wrong number of arguments", () -> narrow.invoke(null));
        refused("argument type mismatch", () -> narrow.invoke(null, 1L));
        refused("argument type mismatch", () -> narrow.invoke(null, true));
        refused("argument type mismatch", () -> narrow.invoke(null, "1"));
        refused(null, () -> narrow.invoke(null, (Object) null));
        // Enough calls for the library to switch to a generated accessor.
        for (int i = 0; i < 40; i++) {
            Check.equal("[true, -1, c, -2, 65, -3, 1.09951163E12, 0.5, o]",
                    all.invoke(null, true, (byte) -1, 'c', (byte) -2, 'A', -3, 1L << 40, 0.5f, "o"));
            Check.equal((Object) (byte) -56, narrow.invoke("ignored", 200));
        }
    }

    static void dispatch() throws Exception {
        Method open = Base.class.getDeclaredMethod("open"), name = Named.class.getMethod("name");
        Check.equal("derived", open.invoke(new Derived()));
        Check.equal("base", Base.class.getDeclaredMethod("closed").invoke(new Derived()));
        Check.equal("derived", name.invoke(new Derived()));
        Check.equal("default", name.invoke(new Base(0, 0)));
        Check.thrown(NullPointerException.class, () -> open.invoke(null));
        refused("object is not an instance of declaring class", () -> open.invoke("text"));
        Check.thrown(ExceptionInInitializerError.class, () -> Broken.class.getDeclaredMethod("touch").invoke(null));

        Method invoke = MethodHandle.class.getMethod("invoke", Object[].class);
        Throwable failure = Check.thrown(InvocationTargetException.class,
                () -> invoke.invoke(MethodHandles.zero(int.class), (Object) new Object[0]));
        Check.same(UnsupportedOperationException.class, failure.getCause().getClass());

        var proxy = (IntBinaryOperator) Proxy.newProxyInstance(null, new Class<?>[] {IntBinaryOperator.class},
                (self, method, values) -> (int) values[0] - (int) values[1]);
        Check.equal(5, proxy.applyAsInt(8, 3));
    }

    static void construction() throws Exception {
        Constructor<Base> constructor = Base.class.getDeclaredConstructor(long.class, double.class);
        Check.equal(2.5, constructor.newInstance(2, 0.5f).seed);
        Check.equal("negative", Check.thrown(InvocationTargetException.class,
                () -> constructor.newInstance(-1, 0)).getCause().getMessage());
        Check.thrown(InstantiationException.class, () -> Number.class.getConstructor().newInstance());
    }

    static void arrays() {
        Object shorts = Array.newInstance(short.class, 2), strings = Array.newInstance(String.class, 1);
        Array.setByte(shorts, 0, (byte) -3);
        Array.set(shorts, 1, (short) 300);
        Array.set(strings, 0, "text");
        Check.equal(new short[] {-3, 300}, shorts);
        Check.equal(-3.0, Array.getDouble(shorts, 0));
        Check.equal(300, Array.getLong(shorts, 1));
        Check.equal((Object) (short) -3, Array.get(shorts, 0));
        Check.equal("text", Array.get(strings, 0));
        Check.equal(2, Array.getLength(shorts));
        Check.equal(new long[2][3][], Array.newInstance(long[].class, 2, 3));

        refused("argument type mismatch", () -> Array.getChar(shorts, 0));
        refused("argument type mismatch", () -> Array.setChar(shorts, 0, 'c'));
        refused("argument type mismatch", () -> Array.set(shorts, 0, "text"));
        refused(null, () -> Array.set(shorts, 0, null));
        refused("array element type mismatch", () -> Array.set(strings, 0, 1));
        refused("Argument is not an array", () -> Array.getLength("text"));
        refused("Argument is not an array of primitive type", () -> Array.getInt(strings, 0));
        refused(null, () -> Array.newInstance(int.class, new int[0]));
        Check.thrown(IllegalArgumentException.class, () -> Array.newInstance(void.class, 1));
        Check.thrown(IllegalArgumentException.class, () -> Array.newInstance(int[].class, new int[255]));
        Check.thrown(NullPointerException.class, () -> Array.get(null, 0));
        Check.thrown(NullPointerException.class, () -> Array.newInstance(null, 0));
        Check.thrown(ArrayIndexOutOfBoundsException.class, () -> Array.get(shorts, 2));
        Check.thrown(ArrayIndexOutOfBoundsException.class, () -> Array.set(strings, -1, null));
        Check.equal("-4", Check.thrown(NegativeArraySizeException.class,
                () -> Array.newInstance(int.class, 0, -4)).getMessage());
    }

    public static void main(String[] arguments) throws Exception {
        arguments();
        dispatch();
        construction();
        arrays();
    }
}
