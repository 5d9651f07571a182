import java.util.Arrays;

/** What generated programs share: their classes, their state, and the driver. */
class Support {
    interface Operation {
        int apply(int x);
    }

    static class Node implements Operation, Cloneable {
        int i;
        long l;
        float f;
        double d;
        byte b;
        char c;
        short s;
        volatile int shared;
        final int fixed;
        Node next;
        int[] ints;

        Node(int x) {
            i = fixed = x;
        }

        Node(int x, Node next) {
            this(x);
            this.next = next;
        }

        @Override
        public int apply(int x) {
            return x + i;
        }

        synchronized int bump(int x) {
            return i += x;
        }

        Node copy() {
            try {
                return (Node) clone();
            } catch (CloneNotSupportedException e) {
                throw new AssertionError(e);
            }
        }
    }

    static class Left extends Node {
        Left(int x) {
            super(x);
        }

        @Override
        public int apply(int x) {
            return i ^= x;
        }
    }

    static final class Right extends Node {
        Right(int x) {
            super(x);
        }

        @Override
        public int apply(int x) {
            return 1000 / (x | i & 1);
        }
    }

    static final class Leftmost extends Left {
        Leftmost(int x) {
            super(x);
            next = this;
        }
    }

    static final class Thrown extends RuntimeException {
        final Node node;

        Thrown(Node node) {
            super(null, null, false, false);
            this.node = node;
        }
    }

    interface Case {
        long run(int i0, int i1, long l0, float f0, double d0, Node n0, int[] ia0);
    }

    /** Inputs are tame for this many calls, so that code is compiled before its rare paths run. */
    private static final int TAME_CALLS = 30, CALLS = 60;
    private static final int[] INTS = {0, -1, 1, 31, 32, 255, -128, 65536, Integer.MIN_VALUE,
        Integer.MAX_VALUE, Integer.MIN_VALUE + 1, 7, -7};
    private static final long[] LONGS = {0, -1, 63, 1L << 31, 1L << 32, -1L << 32, Long.MIN_VALUE,
        Long.MAX_VALUE, 0x123456789abcdefL};
    private static final double[] DOUBLES = {0.0, -0.0, Double.NaN, 1 / 0.0, -1 / 0.0, 0x1p31, -0x1p63,
        Double.MIN_VALUE, Double.MAX_VALUE, -0.5, 1e-40};

    static int si;
    static long sl;
    static double sd;
    static Node sn;
    static int[] sia;
    private static long digest;

    static void note(long value) {
        digest = (digest ^ value) * 0x9e3779b97f4a7c15L + (digest >>> 29);
    }

    static long bits(double value) {
        return Double.doubleToLongBits(value);
    }

    static long hash(Node node) {
        long hash = 0;
        for (int depth = 0; node != null && depth < 4; depth++, node = node.next)
            hash = hash * 31 + node.i + 3 * node.l + bits(node.f) + 5 * bits(node.d) + 7 * node.b
                    + 11 * node.c + 13 * node.s + 17 * node.shared + 19 * node.fixed
                    + Arrays.hashCode(node.ints) + (node.next == node ? 23 : 0)
                    + (node instanceof Left ? 29 : 0);
        return hash;
    }

    /** The driver's digest has where an exception arose as well as what it was. */
    private static void noteThrown(RuntimeException e) {
        note(e.getClass().getName().hashCode());
        if (e instanceof Thrown thrown) note(hash(thrown.node));
        for (StackTraceElement frame : e.getStackTrace())
            if (frame.getClassName().startsWith("Program")) note(frame.getLineNumber());
    }

    /** Prints a digest of all that the case returns, throws and stores. */
    static void drive(int number, Case body) {
        digest = sl = si = 0;
        sd = 1;
        for (int k = 0; k < CALLS; k++) {
            boolean tame = k < TAME_CALLS;
            sn = new Node(k, new Left(2));
            sn.ints = sia = new int[16];
            Node node = tame || k % 3 == 0 ? new Node(k, sn) : k % 3 == 1 ? new Right(k) : sn;
            int[] ints = k == CALLS - 2 ? sia : new int[tame || k % 7 > 0 ? 9 + k % 11 : k % 3];
            for (int i = 0; i < ints.length; i++) ints[i] = i * k - 5;
            try {
                note(tame ? body.run(k % 5 + 1, k + 2, 3L * k + 1, k + 0.25f, 1.5 * k + 1, node, ints)
                          : body.run(INTS[k % 13], INTS[k * 5 / 3 % 13], LONGS[k % 9],
                                    (float) DOUBLES[k * 2 % 11], DOUBLES[k % 11],
                                    k == CALLS - 1 ? null : node, ints));
            } catch (RuntimeException e) {
                noteThrown(e);
            }
            if (Thread.holdsLock(node)) throw new AssertionError("a lock was left held");
            note(si + 3 * sl + bits(sd) + hash(sn) + 5 * hash(node));
            note(Arrays.hashCode(sia) + 3L * Arrays.hashCode(ints));
        }
        System.out.println(new StringBuilder("case ").append(number).append(' ').append(digest));
    }
}
