// flags: --add-exports java.base/jdk.internal.misc=ALL-UNNAMED
// javac: --add-exports java.base/jdk.internal.misc=ALL-UNNAMED

import java.io.RandomAccessFile;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import jdk.internal.misc.Unsafe;

/** Unsafe's accesses, on and off the heap, and its questions about classes. */
public class UnsafeTest {
    static final Unsafe U = Unsafe.getUnsafe();

    static class Fields {
        boolean z;
        byte b;
        char c;
        short s;
        int i = 1;
        long j;
        float f;
        double d;
        Object l;
        static Object shared = "initial";
    }

    static class Lazy {
        static {
            lazyInitialized = true;
        }
    }

    static class Defined {}

    static boolean lazyInitialized;

    static long offset(String name) {
        return U.objectFieldOffset(Fields.class, name);
    }

    static void fields() throws Exception {
        Fields x = (Fields) U.allocateInstance(Fields.class);
        Check.equal(0, x.i);
        U.putBoolean(x, offset("z"), true);
        U.putByteVolatile(x, offset("b"), (byte) -2);
        U.putChar(x, offset("c"), '\ufffd');
        U.putShortVolatile(x, offset("s"), (short) -4);
        U.putInt(x, offset("i"), -5);
        U.putLongVolatile(x, offset("j"), -6L << 40);
        U.putFloat(x, offset("f"), 7.5f);
        U.putDoubleVolatile(x, offset("d"), 8.5);
        U.putReference(x, offset("l"), "nine");
        Object[] expected = {true, (byte) -2, '\ufffd', (short) -4, -5, -6L << 40, 7.5f, 8.5, "nine"};
        Check.equal(expected, new Object[] {x.z, x.b, x.c, x.s, x.i, x.j, x.f, x.d, x.l});
        Check.equal(expected, new Object[] {U.getBooleanVolatile(x, offset("z")), U.getByte(x, offset("b")),
            U.getCharVolatile(x, offset("c")), U.getShort(x, offset("s")), U.getIntVolatile(x, offset("i")),
            U.getLong(x, offset("j")), U.getFloatVolatile(x, offset("f")), U.getDouble(x, offset("d")),
            U.getReferenceVolatile(x, offset("l"))});

        var shared = Fields.class.getDeclaredField("shared");
        Check.equal("initial", U.getAndSetReference(U.staticFieldBase(shared), U.staticFieldOffset(shared), x));
        Check.same(x, Fields.shared);
        Check.equal(offset("j"), U.objectFieldOffset(Fields.class.getDeclaredField("j")));
        Check.thrown(IllegalArgumentException.class, () -> U.objectFieldOffset(shared));
        Check.thrown(InternalError.class, () -> offset("absent"));
    }

    static void atomics() {
        Fields x = new Fields();
        Check.that(!U.compareAndSetInt(x, offset("i"), 0, 2) && U.compareAndSetInt(x, offset("i"), 1, -2), "int");
        Check.equal(-2, U.compareAndExchangeInt(x, offset("i"), 7, 8));
        Check.that(!U.compareAndSetLong(x, offset("j"), 1L << 32, 1), "all of a long is compared");
        Check.equal(0, U.compareAndExchangeLong(x, offset("j"), 0, 3L << 32));
        Check.equal(3L << 32, x.j);
        Check.that(U.compareAndSetReference(x, offset("l"), null, x), "reference");
        Check.same(x, U.compareAndExchangeReference(x, offset("l"), null, "other"));
        Check.equal(0, U.getAndAddByte(x, offset("b"), (byte) 3));
        Check.that(x.b == 3 && !x.z && x.c == 0, "a byte's neighbours are untouched");
    }

    /** A young object that only Unsafe stored in an old one must survive young collections. */
    static void barriers() {
        Object[] old = new Object[3];
        System.gc();
        long base = U.arrayBaseOffset(Object[].class), scale = U.arrayIndexScale(Object[].class);
        U.putReference(old, base, new int[] {0});
        U.putReferenceVolatile(old, base + scale, new int[] {1});
        U.compareAndSetReference(old, base + 2 * scale, null, new int[] {2});
        var canary = new java.lang.ref.WeakReference<>(new Object());
        while (!canary.refersTo(null)) Fields.shared = new byte[100_000];
        Check.equal(new Object[] {new int[] {0}, new int[] {1}, new int[] {2}}, old);
    }

    static byte[] bytesAt(long address, int count) {
        byte[] bytes = new byte[count];
        U.copyMemory(null, address, bytes, Unsafe.ARRAY_BYTE_BASE_OFFSET, count);
        return bytes;
    }

    static void nativeMemory() {
        long memory = U.allocateMemory(8);
        U.putLong(memory, 0x0807060504030201L);
        memory = U.reallocateMemory(memory, 1 << 20);
        Check.equal(0x05040302, U.getIntUnaligned(null, memory + 1));
        U.copySwapMemory(memory, memory + 2, 6, 2);
        Check.equal(new byte[] {1, 2, 2, 1, 4, 3, 6, 5}, bytesAt(memory, 8));
        U.copySwapMemory(memory + 4, memory, 4, 4);
        Check.equal(new byte[] {5, 6, 3, 4, 4, 3, 6, 5}, bytesAt(memory, 8));
        U.setMemory(memory + 1, 2, (byte) -1);
        U.copySwapMemory(memory, memory, 8, 8);
        Check.equal(new byte[] {5, 6, 3, 4, 4, -1, -1, 5}, bytesAt(memory, 8));
        U.freeMemory(memory);
        Check.thrown(OutOfMemoryError.class, () -> U.allocateMemory(1L << 60));
    }

    static int sum(ByteBuffer buffer) {
        int sum = 0;
        for (int at = 0; at < buffer.capacity(); at += 4) sum += buffer.getInt(at);
        return sum;
    }

    static void truncatedMapping() throws Exception {
        try (RandomAccessFile file = new RandomAccessFile("mapped", "rw")) {
            ByteBuffer mapped = file.getChannel().map(FileChannel.MapMode.READ_WRITE, 0, 8192);
            mapped.putInt(4096, 5);
            for (int round = 0; round < 100; round++) Check.equal(5, sum(mapped));
            file.setLength(0);
            Check.Action[] accesses = {
                () -> sum(mapped), () -> mapped.putLong(8, 1), () -> mapped.get(0, new byte[100])};
            // The error may be asynchronous, so give it somewhere to arrive.
            for (Check.Action access : accesses)
                Check.thrown(InternalError.class, () -> {
                    access.run();
                    Thread.sleep(1);
                });
            file.setLength(8192);
            Check.equal(0, sum(mapped));
        }
    }

    static void classes() throws Exception {
        Check.that(U.shouldBeInitialized(Lazy.class) && !lazyInitialized, "not yet initialized");
        U.ensureClassInitialized(Lazy.class);
        Check.that(!U.shouldBeInitialized(Lazy.class) && lazyInitialized, "initialized");
        for (Class<?> type : new Class<?>[] {Number.class, Runnable.class, int[].class, int.class})
            Check.thrown(InstantiationException.class, () -> U.allocateInstance(type));
        Check.thrown(IllegalAccessException.class, () -> U.allocateInstance(Class.class));
        Check.thrown(java.io.IOException.class, () -> U.throwException(new java.io.IOException()));

        byte[] bytes = ClassLoader.getSystemResourceAsStream("UnsafeTest$Defined.class").readAllBytes();
        ClassLoader loader = new ClassLoader(null) {};
        Check.same(loader,
                U.defineClass("UnsafeTest$Defined", bytes, 0, bytes.length, loader, null).getClassLoader());
        Check.thrown(ArrayIndexOutOfBoundsException.class,
                () -> U.defineClass(null, bytes, 1, bytes.length, loader, null));
    }

    public static void main(String[] arguments) throws Exception {
        fields();
        atomics();
        barriers();
        nativeMemory();
        truncatedMapping();
        classes();
    }
}
