// modes: default
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.lang.ref.WeakReference;
import java.lang.reflect.Array;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import java.util.zip.CRC32;
import java.util.zip.CRC32C;
import java.util.zip.Checksum;
import javax.crypto.Cipher;
import javax.crypto.spec.GCMParameterSpec;
import javax.crypto.spec.SecretKeySpec;

/** Each intrinsic gives what the interpreter does: first on ordinary arguments, and then on ones that throw. */
public final class IntrinsicsTest {
    private static final int CALLS = 400;
    private static final Object[] OBJECTS = {"text", 1, new int[2], new String[1], new Runnable[0][], List.of(), new Object()};
    private static final Class<?>[] CLASSES = {Object.class, String.class, Number.class, Comparable.class, Object[].class,
        int[].class, Runnable[][].class, Cloneable.class};
    private static final double[] DOUBLES = {0.0, -0.0, 0.5, -0.5, 1.5, 2.5, -7.25, 1e300, Double.NaN, Double.NEGATIVE_INFINITY};
    private static final VarHandle LONGS = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.BIG_ENDIAN);
    private static final ByteBuffer DIRECT = ByteBuffer.allocateDirect(64);

    private record Sheep(long weight, Object name) implements Cloneable {
        @Override protected Object clone() {
            try {
                Sheep copy = (Sheep) super.clone();
                return List.of(copy != this, copy.name == name, copy.weight);
            } catch (CloneNotSupportedException e) {
                throw new AssertionError(e);
            }
        }
    }

    private static final class Input extends Random {
        boolean wild;

        Input() { super(1); }

        int index(int bound) { return wild && nextInt(4) == 0 ? nextInt(bound * 3 + 3) - bound - 1 : nextInt(bound + 1); }
        long bits() { return nextInt(8) == 0 ? 0 : nextLong() >> nextInt(64) << nextInt(64); }
        double real() { return nextBoolean() ? nextGaussian() * 9 : DOUBLES[nextInt(DOUBLES.length)]; }
        Object object() { return wild && nextInt(4) == 0 ? null : OBJECTS[nextInt(OBJECTS.length)]; }
        Class<?> type() { return wild && nextInt(3) == 0 ? nextBoolean() ? int.class : null : CLASSES[nextInt(CLASSES.length)]; }
        int[] ints(int length) { return ints(length, 0, 2).toArray(); }

        BigInteger big() { return new BigInteger(nextInt(50) == 0 ? 20000 : nextInt(1500), this); }

        byte[] bytes(int length) {
            byte[] bytes = new byte[length];
            nextBytes(bytes);
            return bytes;
        }

        String text(int limit) {
            char[] chars = new char[nextInt(limit)];
            Arrays.fill(chars, 'a');
            for (int i = nextInt(3); i > 0 && chars.length > 0; i--) chars[nextInt(chars.length)] = "bb\u00e9\u03bb".charAt(nextInt(4));
            return new String(chars);
        }
    }

    private static Map<String, Function<Input, Object>> cases() {
        Map<String, Function<Input, Object>> cases = new LinkedHashMap<>();
        cases.put("bits", in -> {
            long x = in.bits();
            int i = (int) x;
            return List.of(Long.bitCount(x), Long.numberOfLeadingZeros(x), Long.numberOfTrailingZeros(x), Long.reverseBytes(x),
                    Integer.bitCount(i), Integer.numberOfLeadingZeros(i), Integer.numberOfTrailingZeros(i),
                    Integer.reverseBytes(i), Math.abs(x), Math.abs(i), Math.min(x, i), Math.max(i, 5),
                    Math.multiplyHigh(x, in.bits()), Float.intBitsToFloat(i), Double.longBitsToDouble(x));
        });
        cases.put("reals", in -> {
            double x = in.real();
            return List.of(Math.sqrt(x), Math.abs(x), Math.abs((float) x), Math.floor(x), Math.ceil(x), Math.rint(x),
                    Math.fma(x, in.real(), in.real()), Math.fma((float) x, 3f, 0.1f), Double.doubleToLongBits(x),
                    Math.sin(x), Math.log(x), Math.atan2(x, in.real()), StrictMath.IEEEremainder(x, 2));
        });
        cases.put("exact", in -> Math.multiplyExact(in.wild ? in.bits() : in.nextInt(), (long) in.nextInt()));
        cases.put("clone", in -> new Sheep(in.bits(), in.object()).clone());
        cases.put("monitors", in -> {
            synchronized (OBJECTS) {
                Object object = in.wild ? in.object() : OBJECTS;
                object.notifyAll();
                return Thread.holdsLock(object) && !Thread.holdsLock(CLASSES);
            }
        });
        cases.put("index", in -> Objects.checkIndex(in.index(3), 4) + Objects.checkIndex(in.index(3), in.index(2) + 4L));
        cases.put("classes", in -> {
            Class<?> type = in.type();
            Object object = in.object();
            return List.of(type.isInstance(object), type.isAssignableFrom(in.type()), type.isArray(), type.isInterface(),
                    type.isPrimitive(), type.getModifiers(), "" + type.getSuperclass(), Comparable.class.isInstance(object),
                    object.getClass() == String.class, object.getClass() == in.object().getClass());
        });
        cases.put("reflective arrays", in -> {
            Object array = Array.newInstance(in.type(), in.index(5));
            return array.getClass().getName() + Array.getLength(in.wild ? in.object() : array);
        });
        cases.put("identity", in -> {
            Object object = in.nextBoolean() ? new Object() : in.object();
            return List.of(System.identityHashCode(object) == System.identityHashCode(object), System.identityHashCode(null),
                    Objects.hashCode(object) == System.identityHashCode(object), new WeakReference<>(OBJECTS[0]).refersTo(object));
        });
        cases.put("copy", in -> {
            int[] from = in.ints(20), to = in.nextBoolean() ? from : from.clone();
            System.arraycopy(in.wild && in.nextInt(4) == 0 ? in.object() : from, in.index(10), to, in.index(10), in.index(10));
            Object[] objects = OBJECTS.clone(), copy = in.wild ? new String[7] : new Object[7];
            System.arraycopy(objects, in.index(3), copy, in.index(3), in.index(3));
            return Arrays.toString(to) + Arrays.asList(copy).indexOf("text");
        });
        cases.put("mismatch", in -> {
            int[] a = in.ints(in.nextInt(30) + 1), b = a.clone();
            b[in.nextInt(b.length)] += in.nextInt(2) << in.nextInt(32);
            return List.of(Arrays.mismatch(a, b), Arrays.equals(a, b),
                    Arrays.compare(in.text(40).getBytes(UTF_8), in.text(40).getBytes(UTF_8)));
        });
        cases.put("search", in -> {
            String a = in.text(150), b = in.nextBoolean() ? new String(a.toCharArray()) : in.text(150);
            return List.of(a.equals(b), a.compareTo(b), a.indexOf(in.text(4), in.index(9)), a.indexOf('b', in.index(9)),
                    b.compareTo(a + "\u03bb"), a.indexOf(0x3bb), a.indexOf(0x162));
        });
        cases.put("encode", in -> {
            String text = in.text(140);
            char[] chars = new char[145];
            text.getChars(0, text.length(), chars, in.index(5));
            return new String(chars, in.index(5), in.index(130)) + new String(text.getBytes(UTF_8), UTF_8)
                    + Arrays.toString(text.getBytes(ISO_8859_1)) + new StringBuilder("\u03bb").append(text).substring(1);
        });
        cases.put("checksums", in -> {
            byte[] bytes = in.bytes(in.nextInt(300));
            CRC32 crc = new CRC32();
            CRC32C castagnoli = new CRC32C();
            for (Checksum checksum : List.of(crc, castagnoli)) {
                checksum.update(bytes, in.index(bytes.length / 2), in.index(bytes.length / 2));
                checksum.update(DIRECT.clear().put(in.bytes(64)).position(in.nextInt(64)));
            }
            DIRECT.clear();
            return List.of(crc.getValue(), castagnoli.getValue());
        });
        cases.put("big integers", in -> {
            BigInteger x = in.big(), y = in.big(), modulus = new BigInteger(in.nextInt(600) + 2, in).setBit(0);
            return List.of(x.multiply(y), x.pow(2), x.modPow(BigInteger.valueOf(in.nextInt(40)), modulus)).hashCode();
        });
        cases.put("cryptography", in -> {
            try {
                byte[] bytes = in.bytes(in.nextInt(12) * 16);
                SecretKeySpec key = new SecretKeySpec(in.bytes(16 + 8 * in.nextInt(3)), "AES");
                Cipher sealer = Cipher.getInstance("AES/GCM/NoPadding"), opener = Cipher.getInstance("AES/ECB/NoPadding");
                sealer.init(Cipher.ENCRYPT_MODE, key, new GCMParameterSpec(128, in.bytes(12)));
                opener.init(Cipher.DECRYPT_MODE, key);
                return Arrays.deepHashCode(new byte[][] {sealer.doFinal(bytes), opener.doFinal(bytes),
                    MessageDigest.getInstance("SHA-1").digest(bytes), MessageDigest.getInstance("SHA-256").digest(bytes)});
            } catch (GeneralSecurityException e) {
                throw new AssertionError(e);
            }
        });
        cases.put("unsafe", in -> {
            byte[] bytes = new byte[24];
            LONGS.set(bytes, in.index(16), in.bits());
            DIRECT.putInt(in.index(60), in.nextInt()).putChar(in.index(60), 'x').putDouble(in.index(56), in.nextDouble());
            AtomicInteger counter = new AtomicInteger(1);
            AtomicLongArray longs = new AtomicLongArray(4);
            AtomicReference<Object> reference = new AtomicReference<>(OBJECTS[0]);
            return List.of((long) LONGS.get(bytes, in.index(16)), DIRECT.getShort(in.index(60)), DIRECT.get(in.index(60)),
                    counter.getAndAdd(in.nextInt(2)), counter.compareAndExchange(2, 7), counter.getAndSet(3),
                    longs.addAndGet(in.index(3), in.bits()), longs.compareAndSet(in.index(3), 0, 9), longs.toString(),
                    reference.compareAndSet(in.object(), "new"), reference.getAndSet(null));
        });
        return cases;
    }

    private static void printDigests() {
        cases().forEach((name, body) -> {
            Input input = new Input();
            long digest = 0;
            for (int call = 0; call < CALLS; call++) {
                input.wild = call >= CALLS * 3 / 4;
                Object result;
                try {
                    result = body.apply(input);
                } catch (RuntimeException e) {
                    if (!input.wild) throw e;
                    result = (e instanceof NullPointerException ? e.getClass() : e) + " in " + e.getStackTrace()[0];
                }
                digest = digest * 31 + result.toString().hashCode();
            }
            System.out.println(name + " " + digest);
        });
    }

    public static void main(String[] arguments) throws Exception {
        if (arguments.length > 0) {
            printDigests();
            return;
        }
        String expected = Child.java("-Xint", "IntrinsicsTest", "print").exits(0).prints("unsafe -?\\d+").output();
        for (String variation : List.of("-XX:+UseCompressedOops", "-XX:-UseCompressedOops", "-XX:UseAVX=0"))
            Check.equal(expected,
                    Child.java("-Xbatch", "-XX:CompileThreshold=100", variation, "IntrinsicsTest", "print").exits(0).output());
    }
}
