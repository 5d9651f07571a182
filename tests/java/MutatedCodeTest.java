// modes: default compiled stress
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;

/**
 * Damages the code and stack maps of a class at random, and runs what the verifiers accept. With
 * the arguments SEED COUNT it only prints every verdict, for comparison with another VM's.
 */
public class MutatedCodeTest {
    /** Has no loop, and no attribute on a field or method but Code. */
    public static class Subject extends java.util.AbstractList<Object> implements Runnable {
        static long total;
        int[] counts = new int[3];
        double weight;

        public Subject() {
            this(total > 0 ? "some" : null, 1.5);
        }

        Subject(Object name, double weight) {
            this.weight = name == null ? weight : -weight;
        }

        @Override
        public Object get(int index) {
            switch (index) {
                case 0: return new StringBuilder(index > 0 ? "a" : "b").append(weight);
                case 1: return counts.clone();
                case 2: return new long[2][index];
                default: return modCount;
            }
        }

        @Override
        public int size() {
            return counts.length;
        }

        static float mix(long a, float b, Number c, char[] d, byte[] e) {
            long[] wide = {a << 3, a / 7};
            total += wide[1] = wide[0]++ + d[0] + (e[0] = (byte) b);
            return c instanceof Integer ? b % (Integer) c : (float) Math.max(a, 1e10);
        }

        @Override
        public void run() {
            Object[] seen = new String[2];
            try {
                synchronized (this) {
                    seen[0] = get(counts[1]++).toString();
                    seen[1] = get(2);
                }
            } catch (ArrayStoreException | NullPointerException e) {
                List<Object> self = this;
                switch (self.size()) {
                    case 3: weight += mix(total, 2f, 7, new char[1], new byte[1]); break;
                    case 900: throw e;
                    default: weight = 0;
                }
            } finally {
                modCount += seen[0] == seen[1] ? 1 : 2;
            }
        }
    }

    /** The offsets of a method's code, and of the bytes around it that the verifier reads. */
    record Body(int start, int codeStart, int codeEnd, int end) {}

    static List<Body> findBodies(byte[] bytes) {
        ByteBuffer in = ByteBuffer.wrap(bytes).position(8);
        int[] sizes = {0, 0, 0, 4, 4, 8, 8, 2, 2, 4, 4, 4, 4, 0, 0, 3, 2, 4, 4};
        for (int index = 1, count = in.getChar(); index < count; index++) {
            int tag = in.get(), size = tag == 1 ? in.getChar() : sizes[tag];
            in.position(in.position() + size);
            if (tag == 5 || tag == 6) index++;
        }
        in.position(in.position() + 8 + 2 * in.getChar(in.position() + 6));
        int fields = in.getChar();
        in.position(in.position() + 8 * fields);
        List<Body> bodies = new ArrayList<>();
        for (int methods = in.getChar(); methods > 0; methods--) {
            int start = in.position() + 14, end = start + in.getInt(start - 4);
            bodies.add(new Body(start, start + 8, start + 8 + in.getInt(start + 4), end));
            in.position(end);
        }
        return bodies;
    }

    static void mutate(byte[] bytes, Body body, Random random) {
        int at = random.nextInt(4) == 0 ? random.nextInt(body.start, body.end)
                                        : random.nextInt(body.codeStart, body.codeEnd);
        switch (random.nextInt(4)) {
            case 0 -> bytes[at] = (byte) random.nextInt(202);
            case 1 -> bytes[at] += random.nextInt(-4, 5);
            case 2 -> bytes[at] = bytes[random.nextInt(body.codeStart, body.codeEnd)];
            default -> bytes[at] ^= 1 << random.nextInt(8);
        }
    }

    /** Skips the likely endless loops. The seed is fixed, and its other mutants are known to end. */
    static boolean mayLoop(byte[] original, byte[] mutant, Body body) {
        for (int at = body.start; at < body.end; at++) {
            if (original[at] == mutant[at]) continue;
            if (at >= body.codeEnd) return true;
            for (int opcodeAt = at - 2; opcodeAt <= at; opcodeAt++) {
                int opcode = mutant[opcodeAt] & 0xff;
                if (opcode >= 153 && opcode <= 171 || opcode >= 198) return true;
            }
        }
        return false;
    }

    public static void main(String[] args) throws Exception {
        boolean prints = args.length > 0;
        Random random = new Random(prints ? Long.parseLong(args[0]) : 1);
        int count = prints ? Integer.parseInt(args[1]) : 400, accepted = 0, rejected = 0;
        byte[] original;
        try (InputStream in = Subject.class.getResourceAsStream("MutatedCodeTest$Subject.class")) {
            original = in.readAllBytes();
        }
        List<Body> bodies = findBodies(original);
        for (int i = 0; i < count; i++) {
            byte[] mutant = original.clone();
            if (i % 4 == 0) mutant[7] = 49;
            Body body = bodies.get(random.nextInt(bodies.size()));
            for (int changes = random.nextInt(1, 3); changes > 0; changes--) mutate(mutant, body, random);
            try {
                Class<?> subject = new Assembler.Loader().run(mutant);
                accepted++;
                if (prints) System.out.println(i + " accepted");
                else if (!mayLoop(original, mutant, body)) exercise(subject);
            } catch (LinkageError e) {
                rejected++;
                if (prints) System.out.println(i + " " + e);
            }
        }
        Check.that(accepted > count / 20 && rejected > count / 2, "both verdicts are common");
    }

    static void exercise(Class<?> subject) {
        try {
            ((Runnable) subject.getConstructor().newInstance()).run();
        } catch (ReflectiveOperationException | RuntimeException | LinkageError
                | VirtualMachineError expected) {
            // A mutant may throw anything, and its message must be safe to work out.
            expected.getMessage();
        }
    }
}
