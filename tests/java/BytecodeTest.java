import static java.lang.Double.NaN;
import static java.lang.Double.NEGATIVE_INFINITY;
import static java.lang.Double.POSITIVE_INFINITY;

/** The edge cases of each instruction, on operands that no compiler can see. */
public class BytecodeTest {
    static final int INT_MIN = Integer.MIN_VALUE, INT_MAX = Integer.MAX_VALUE;
    static final long LONG_MIN = Long.MIN_VALUE, LONG_MAX = Long.MAX_VALUE;
    static final float FLOAT_NAN = Float.NaN, FLOAT_INFINITY = Float.POSITIVE_INFINITY;

    static char descriptor(Object value) {
        return value instanceof Integer ? 'I' : value instanceof Long ? 'J'
                : value instanceof Float ? 'F' : value instanceof Double ? 'D' : 'L';
    }

    static String prefix(char descriptor) {
        return descriptor == 'J' ? "l" : String.valueOf(Character.toLowerCase(descriptor));
    }

    /** Runs the code with the operands on the stack, and returns the one that it leaves on top. */
    static Object run(char result, String code, Object... operands) throws Throwable {
        StringBuilder parameters = new StringBuilder("("), source = new StringBuilder();
        int local = 0;
        for (Object operand : operands) {
            char type = descriptor(operand);
            parameters.append(type);
            source.append(prefix(type)).append("load ").append(local).append(' ');
            local += type == 'J' || type == 'D' ? 2 : 1;
        }
        source.append(code).append(' ').append(prefix(result)).append("return");
        String signature = parameters.append(')').append(result).toString();
        return Assembler.call(new Assembler(49).method("m", signature, 10, 400, source.toString()).load(),
                "m", operands);
    }

    static void gives(Object expected, String code, Object... operands) throws Throwable {
        Object actual = run(descriptor(expected), code, operands);
        if (!expected.equals(actual))
            throw new AssertionError(code + " of " + java.util.Arrays.toString(operands) + " is "
                    + expected + ", not " + actual);
    }

    static void raises(Class<? extends Throwable> type, String message, String code, Object... operands) {
        Check.equal(message, Check.thrown(type, () -> run('I', code, operands)).getMessage());
    }

    static void integers() throws Throwable {
        gives(INT_MIN, "iadd", INT_MAX, 1);
        gives(INT_MAX, "isub", INT_MIN, 1);
        gives(-2, "imul", INT_MAX, 2);
        gives(INT_MIN, "ineg", INT_MIN);
        gives(INT_MIN, "idiv", INT_MIN, -1);
        gives(0, "irem", INT_MIN, -1);
        gives(-3, "idiv", -7, 2);
        gives(-3, "iconst_2 idiv", -7);
        gives(-1, "iconst_2 irem", -7);
        gives(1, "irem", 7, -2);
        gives(2, "ishl", 1, 33);
        gives(INT_MIN, "ishl", 1, -1);
        gives(-4, "ishr", -8, 33);
        gives(-1, "iushr", -1, 32);
        gives(1, "iushr", -1, 31);
        gives(0b1001, "ior ixor iand", 0b1101, 0b0110, 0b1010, 0b0101);
        gives(-128 - 32768, "bipush 128 sipush #32768 iadd");
        raises(ArithmeticException.class, "/ by zero", "idiv", 1, 0);
        raises(ArithmeticException.class, "/ by zero", "irem", 0, 0);
    }

    static void longs() throws Throwable {
        gives(LONG_MIN, "ladd", LONG_MAX, 1L);
        gives(LONG_MAX, "lsub", LONG_MIN, 1L);
        gives(1L << 32, "lmul", (1L << 32) + 1, 1L << 32);
        gives(LONG_MIN, "lneg", LONG_MIN);
        gives(LONG_MIN, "ldiv", LONG_MIN, -1L);
        gives(0L, "lrem", LONG_MIN, -1L);
        gives(-1L, "lrem", -7L, 2L);
        gives(0L, "ldiv", 5L, 1L << 32);
        gives(1L << 33, "lshl", 1L, 97);
        gives(-1L, "lshr", LONG_MIN, -1);
        gives(1L, "lushr", LONG_MIN, 63);
        gives(9L << 40, "lor lxor land", 13L << 40, 6L << 40, 10L << 40, 5L << 40);
        gives(-1, "lcmp", LONG_MIN, LONG_MAX);
        gives(1, "lcmp", 1L << 32, 0L);
        gives(0, "lcmp", -1L, -1L);
        raises(ArithmeticException.class, "/ by zero", "ldiv l2i", 1L, 0L);
        raises(ArithmeticException.class, "/ by zero", "lrem l2i", 1L, 0L);
    }

    static void floatingPoint() throws Throwable {
        gives(0f, "fconst_0 fadd", -0f);
        gives(0.0, "dconst_0 dadd", -0.0);
        gives(-0f, "fsub", -0f, 0f);
        gives(NaN, "dsub", POSITIVE_INFINITY, POSITIVE_INFINITY);
        gives(-0f, "fneg", 0f);
        gives(-0.0, "dneg", 0.0);
        gives(FLOAT_NAN, "fconst_0 fmul", FLOAT_INFINITY);
        gives(Double.MIN_VALUE * 2, "dmul", Double.MIN_VALUE, 1.5);
        gives(16777216f, "fconst_1 fadd", 16777216f);
        gives(-FLOAT_INFINITY, "fdiv", 1f, -0f);
        gives(NaN, "ddiv", 0.0, 0.0);
        gives(-1.5f, "frem", -5.5f, 2f);
        gives(-0.0, "drem", -4.0, 2.0);
        gives(3.0, "drem", 3.0, NEGATIVE_INFINITY);
        gives(NaN, "drem", 3.0, 0.0);
        gives(2.0, "drem", Double.MAX_VALUE, 3.0);
        gives(-1, "fcmpl", FLOAT_NAN, 0f);
        gives(1, "fcmpg", 0f, FLOAT_NAN);
        gives(-1, "dup2 dcmpl", NaN);
        gives(1, "dup2 dcmpg", NaN);
        gives(0, "fcmpg", 0f, -0f);
        gives(1, "dcmpl", 2.0, 1.0);
        gives(-1, "dcmpg", 1.0, 2.0);
    }

    static void conversions() throws Throwable {
        gives(-128, "i2b", 0x180);
        gives(0xffff, "i2c", -1);
        gives(-32768, "i2s", 0x18000);
        gives(-1L, "i2l", -1);
        gives(-1L, "l2i i2l", 0x1ffffffffL);
        gives(16777216f, "i2f", 16777217);
        gives(-2147483648.0, "i2d", INT_MIN);
        // Rounding to double first would give 2^60.
        gives(0x1.000002p60f, "l2f", (1L << 60) + (1L << 36) + 1);
        gives(0x1p63, "l2d", LONG_MAX);
        gives(FLOAT_INFINITY, "d2f", 1e300);
        gives(-0f, "d2f", -1e-300);
        gives(0x1p-149, "f2d", Float.MIN_VALUE);
        double[] values = {NaN, 1e30, -1e30, -2.9, 0x1p31, -0x1p31, 0x1p63};
        int[] ints = {0, INT_MAX, INT_MIN, -2, INT_MAX, INT_MIN, INT_MAX};
        long[] longs = {0, LONG_MAX, LONG_MIN, -2, 1L << 31, INT_MIN, LONG_MAX};
        for (int i = 0; i < values.length; i++) {
            gives(ints[i], "d2i", values[i]);
            gives(ints[i], "f2i", (float) values[i]);
            gives(longs[i], "d2l", values[i]);
            gives(longs[i], "f2l", (float) values[i]);
        }
    }

    /** The stack after a shuffle of 1 2 3 4, as decimal digits from the top down. */
    static void shuffles(int digits, String opcode) throws Throwable {
        gives(digits, opcode + " bipush 10 imul iadd".repeat(String.valueOf(digits).length() - 1), 1, 2, 3, 4);
    }

    static void stack() throws Throwable {
        shuffles(321, "pop");
        shuffles(21, "pop2");
        shuffles(44321, "dup");
        shuffles(43421, "dup_x1");
        shuffles(43241, "dup_x2");
        shuffles(434321, "dup2");
        shuffles(432431, "dup2_x1");
        shuffles(432143, "dup2_x2");
        shuffles(3421, "swap");
        gives(LONG_MAX, "dup_x2 pop", LONG_MAX, 1);
        gives(LONG_MAX, "dup2_x1 pop2 pop", 1, LONG_MAX);
        gives(2.5, "dup2_x2 pop2 pop2", LONG_MAX, 2.5);
        gives(LONG_MAX, "dup2_x2 pop2", LONG_MAX, 1, 2);
    }

    static void locals() throws Throwable {
        gives(INT_MAX - 127, "iinc 0 128 iload_0", INT_MIN);
        gives(-32761, "wide istore #300 wide iinc #300 #32768 wide iload #300", 7);
        gives(LONG_MIN + 1, "wide lstore #398 wide lload #398", LONG_MIN + 1);
        gives(0.1, "dstore 255 wide dload #255", 0.1);
        gives(0.1f, "wide fstore #256 fconst_2 fstore_0 wide fload #256", 0.1f);
        gives(3L, "lstore_1 lload_1", 3L);
    }

    static void branches() throws Throwable {
        String[] conditions = {"eq", "ne", "lt", "ge", "gt", "le"};
        String[] taken = {"010", "101", "100", "011", "001", "110"}; // if less, equal, greater
        String tail = " a iconst_0 ireturn a: iconst_1";
        for (int i = 0; i < conditions.length; i++) {
            for (int sign = -1; sign <= 1; sign++) {
                int expected = taken[i].charAt(sign + 1) - '0';
                gives(expected, "if" + conditions[i] + tail, sign);
                gives(expected, "if_icmp" + conditions[i] + tail, sign * INT_MAX, -sign * INT_MAX);
            }
        }
        gives(1, "ldc x ldc x if_acmpeq" + tail);
        gives(1, "ldc x aconst_null if_acmpne" + tail);
        gives(0, "ldc x ifnull" + tail);
        gives(0, "aconst_null ifnonnull" + tail);
        gives(5, "goto_w b a: ireturn" + " nop".repeat(200) + " b: goto_w a", 5);
    }

    static void switches() throws Throwable {
        String cases = " a: iconst_1 ireturn b: iconst_2 ireturn d: iconst_0";
        for (int padding = 0; padding < 4; padding++) {
            String nops = "nop ".repeat(padding);
            gives(2, nops + "tableswitch pad >d $-1 $0 >a >b" + cases, 0);
            gives(1, nops + "lookupswitch pad >d $2 $-9 >a $9 >b" + cases, -9);
        }
        int[] keys = {INT_MIN, INT_MIN + 1, -1, INT_MAX - 1, INT_MAX};
        for (int i = 0; i < keys.length; i++) {
            gives(i < 2 ? i + 1 : 0, "tableswitch pad >d $-2147483648 $-2147483647 >a >b" + cases, keys[i]);
            gives(i > 2 ? i - 2 : 0, "tableswitch pad >d $2147483646 $2147483647 >a >b" + cases, keys[i]);
            gives(i == 0 ? 1 : i == 4 ? 2 : 0,
                    "lookupswitch pad >d $2 $-2147483648 >a $2147483647 >b" + cases, keys[i]);
        }
        gives(0, "lookupswitch pad >d $0" + cases, 0);
    }

    static void arrays() throws Throwable {
        String[] forms = {"4 b", "8 b", "5 c", "9 s", "10 i"};
        int[] narrowed = {0, -2, 0x80fe, (short) 0x80fe, 0x180fe};
        for (int i = 0; i < forms.length; i++) {
            String[] form = forms[i].split(" ");
            gives(narrowed[i], "iconst_2 newarray " + form[0] + " dup iconst_1 iload_0 " + form[1]
                    + "astore iconst_1 " + form[1] + "aload", 0x180fe);
        }
        gives(LONG_MIN, "iconst_1 newarray 11 dup iconst_0 lload_0 lastore iconst_0 laload", LONG_MIN);
        gives(-0f, "iconst_1 newarray 6 dup iconst_0 fload_0 fastore iconst_0 faload", -0f);
        gives(-0.0, "iconst_1 newarray 7 dup iconst_0 dload_0 dastore iconst_0 daload", -0.0);
        gives(3, "multianewarray [[[I 2 iconst_1 aaload arraylength", 2, 3);
        for (int index : new int[] {-1, 2, INT_MIN})
            raises(ArrayIndexOutOfBoundsException.class, "Index " + index + " out of bounds for length 2",
                    "iconst_2 newarray 10 swap iaload", index);
        raises(NegativeArraySizeException.class, "-1", "anewarray T arraylength", -1);
        raises(NegativeArraySizeException.class, "-2", "multianewarray [[I 2 arraylength", 0, -2);
        String store = "iconst_1 anewarray T swap ldc x aastore iconst_0";
        raises(ArrayStoreException.class, "java.lang.String", store, 0);
        raises(ArrayIndexOutOfBoundsException.class, "Index 1 out of bounds for length 1", store, 1);
    }

    /** The verifier lets any int into these types, so the instructions narrow it. */
    static void narrowing() throws Throwable {
        int[] narrowed = {0, -2, 0x80fe, (short) 0x80fe};
        for (int i = 0; i < narrowed.length; i++) {
            char type = "ZBCS".charAt(i);
            Class<?> built = new Assembler(61).field("f", "" + type)
                    .method("<init>", "()V", 1, 1, "aload_0 invokespecial java/lang/Object.<init>:()V return")
                    .method("narrow", "(I)" + type, 1, 1, "iload_0 ireturn")
                    .method("returned", "(I)I", 1, 1, "iload_0 invokestatic T.narrow:(I)" + type + " ireturn")
                    .method("stored", "(I)I", 3, 1, "new T dup invokespecial T.<init>:()V dup iload_0"
                            + " putfield T.f:" + type + " getfield T.f:" + type + " ireturn")
                    .load();
            for (int turn = 0; turn < 2; turn++) {
                Check.equal((Object) narrowed[i], Assembler.call(built, "returned", 0x180fe));
                Check.equal((Object) narrowed[i], Assembler.call(built, "stored", 0x180fe));
            }
        }
    }

    static void objects() throws Throwable {
        gives(0, "aconst_null checkcast Missing instanceof Missing");
        gives(1, "iconst_0 anewarray [I instanceof [Ljava/lang/Cloneable;");
        gives(0, "iconst_0 newarray 10 instanceof [Ljava/lang/Object;");
        gives(7, "a: ldc x checkcast T b: iconst_0 ireturn h: pop bipush 7"
                + " catch a b b2 java/lang/Error catch a b h java/lang/ClassCastException ireturn b2: athrow");
        // A handler's range leaves out its end, and the handler starts with an empty stack.
        raises(ArithmeticException.class, "/ by zero", "a: nop b: idiv ireturn h: pop iconst_0 catch a b h any", 1, 0);
        gives(9, "a: idiv ireturn h: pop iload_0 catch a h h any", 9, 1, 0);
        Check.thrown(IllegalMonitorStateException.class, () -> run('I', "ldc x monitorexit iconst_0"));
        gives(1, "ldc x monitorenter ldc y monitorenter ldc x monitorexit ldc y monitorexit iconst_1");
    }

    public static void main(String[] args) throws Throwable {
        integers();
        longs();
        floatingPoint();
        conversions();
        stack();
        locals();
        branches();
        switches();
        arrays();
        narrowing();
        objects();
    }
}
