import java.io.Serializable;
import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.*;

/** Lambdas and concatenations behave alike whether the VM or the library links them. */
public class DirectLinkTest {
    interface Named {
        private String secret() { return "secret"; }
        default Supplier<String> reveal() { return this::secret; }
        static int answer() { return 42; }
    }

    interface Kept extends Supplier<String>, Serializable {}

    private final long base = 1L << 40;
    static final List<String> order = new ArrayList<>();

    private double mix(long a, double b, char c) { return base + a + b + c; }
    static long widen(long value) { return value; }
    static Runnable constant() { return () -> {}; }

    @SuppressWarnings({"unchecked", "rawtypes"})
    void lambdas() throws Exception {
        long a = 3;
        double b = 0.5;
        IntToDoubleFunction capturing = c -> mix(a, b, (char) c);
        Check.equal(base + 68.5, capturing.applyAsDouble(65));
        Class<?> type = capturing.getClass();
        Check.that(type.isHidden() && type.isSynthetic() && type.getNestHost() == getClass(), "a hidden nestmate");
        Check.matches("^DirectLinkTest\\$\\$Lambda\\$\\d+/0x", type.getName());
        Check.equal(1, type.getDeclaredMethods().length);
        Check.equal("[arg$1, arg$2, arg$3]",
                Arrays.stream(type.getDeclaredFields()).map(Field::getName).toList().toString());
        Check.same(constant(), constant());

        Check.equal((Object) 3, ((Function<String, Integer>) String::length).apply("abc"));
        Check.equal((Object) 7L, ((BinaryOperator<Long>) Long::sum).apply(3L, 4L));
        Check.equal(-5, ((ToIntFunction<String>) Integer::valueOf).applyAsInt("-5"));
        Check.equal(9, ((IntToLongFunction) DirectLinkTest::widen).applyAsLong(9));
        Check.equal("ab", ((Function<String, StringBuilder>) StringBuilder::new).apply("ab").toString());
        Check.equal(42, ((IntSupplier) Named::answer).getAsInt());
        Check.equal("secret", new Named() {}.reveal().get());
        Check.equal("kept", ((Kept) () -> "kept").get());
        List<String> list = new ArrayList<>();
        ((Consumer<String>) list::add).accept("dropped result");
        Check.equal(1, list.size());
        ((LongConsumer) DirectLinkTest::widen).accept(1);

        Function raw = (Function<String, Integer>) String::length;
        Check.thrown(ClassCastException.class, () -> raw.apply(1));
        Check.thrown(NullPointerException.class, () -> ((BinaryOperator<Long>) Long::sum).apply(null, 1L));
    }

    static Object noting(String name, String text) {
        return new Object() {
            @Override
            public String toString() {
                order.add(name);
                return text;
            }
        };
    }

    static void concatenations(byte b, short s, char c, int i, long j, float f, double d, boolean z, String text) {
        Check.equal("-1 -2 \u4e16 -2147483648 -9223372036854775808 1.5 1.0E100 true null.",
                b + " " + s + " " + c + " " + i + " " + j + " " + f + " " + d + " " + z + " " + text + ".");
        Check.equal("\u00e9\0\1-1\2\ud83d\ude00", "\u00e9\0\1" + b + "\2\ud83d\ude00");
        Check.equal("<true>", "<" + z + ">");
        Check.equal("[true]", "[" + z + "]");
        Check.equal("xnull", "" + noting("first", "x") + noting("second", null));
        String same = "same";
        Check.that(same + "" != same, "a new string");
    }

    public static void main(String[] args) throws Exception {
        new DirectLinkTest().lambdas();
        concatenations((byte) -1, (short) -2, '\u4e16', Integer.MIN_VALUE, Long.MIN_VALUE, 1.5f, 1e100, true, null);
        Check.equal(List.of("first", "second"), order);
        if (args.length > 0) return;
        Child.java("-XX:-DirectLinking", "-verbose:class", "DirectLinkTest", "again").exits(0).omits("String$$Concat");
        Child.java("-Djdk.internal.lambda.disableEagerInitialization=true", "-XX:+PrintFlagsFinal", "-version").prints("DirectLinking += false");
        Child.java("-verbose:class", "DirectLinkTest", "again").exits(0).prints("String\\$\\$Concat");
    }
}
