import java.util.Arrays;
import java.util.Random;
import jdk.internal.org.objectweb.asm.ClassWriter;
import jdk.internal.org.objectweb.asm.Label;
import jdk.internal.org.objectweb.asm.MethodVisitor;
import jdk.internal.org.objectweb.asm.Opcodes;
import jdk.internal.org.objectweb.asm.Type;

/**
 * Makes a class of random methods, which always end, from a seed. They mix what a compiler gets wrong: edge values,
 * loops over arrays, handlers, locks, polymorphic calls, and objects that sometimes escape.
 */
final class RandomProgram implements Opcodes {
    interface Runner {
        long run(int method, World world, int a, int b, long c, double d);
    }

    static class Box {
        int i;
        long j;
        byte b;
        double d;
        volatile int v;
        Box next;

        int mix(int x) { return x * 31 + i; }
        final synchronized int bump(int x) { return i += x; }
        final boolean isSmall(int x) { return i < x && x < 100; }
    }

    static class Crate extends Box {
        @Override int mix(int x) { return x ^ b; }
    }

    static final class Chest extends Crate {
        @Override int mix(int x) { return 1000 / (x & 63) + v; }
    }

    /** All that a method can change. */
    static final class World {
        final int[] ints = new int[24];
        final byte[] bytes = new byte[16];
        final int[] manyInts = new int[80], moreInts = new int[80];
        final long[] manyLongs = new long[80], moreLongs = new long[80];
        final float[] manyFloats = new float[80], moreFloats = manyFloats;
        final double[] manyDoubles = new double[80], moreDoubles = new double[80];
        final byte[] manyBytes = new byte[80], moreBytes = manyBytes;
        final char[] manyChars = new char[80], moreChars = new char[80];
        final Box[] boxes = {new Box(), new Box(), new Crate(), new Box(), new Box(), new Chest(), null, new Box()};
        Box escaped = new Box();
        long trace;

        World() {
            for (int i = 0; i < manyInts.length; i++) {
                manyDoubles[i] = moreDoubles[79 - i] = manyFloats[i] = i / 7f;
                manyLongs[i] = moreLongs[79 - i] = i * 0x9e3779b97f4a7c15L;
                manyInts[i] = moreInts[79 - i] = (int) manyLongs[i];
                manyChars[i] = (char) (manyBytes[i] = (byte) manyInts[i]);
            }
        }

        void note(long value) { trace = trace * 1000003 + value; }
        void noteLock(Object object) { note(Thread.holdsLock(object) ? 1 : 2); }

        static long hash(Box box, int depth) {
            if (box == null || depth == 0) return 7;
            return (box.i * 31L + box.j) * 31 + box.b * 7 + box.v + Double.doubleToLongBits(box.d)
                    + (Thread.holdsLock(box) ? 99 : 0) + (box.next == box ? 5 : 13 * hash(box.next, depth - 1));
        }

        long hash() {
            long hash = trace + Arrays.hashCode(ints) * 17L + Arrays.hashCode(bytes) + hash(escaped, 3);
            hash += Arrays.deepHashCode(new Object[] {manyInts, moreInts, manyLongs, moreLongs, manyFloats, manyDoubles,
                moreDoubles, manyBytes, manyChars, moreChars});
            for (Box box : boxes) hash = hash * 31 + hash(box, 3);
            return hash;
        }
    }

    static final int[] INTS = {0, 1, -1, 2, 3, 7, 8, 15, 16, 23, 24, 31, 32, 33, 63, 64, -7, 127, 128, 255, 256, -128,
        65535, 1000, 1 << 30, Integer.MAX_VALUE, Integer.MAX_VALUE - 1, Integer.MIN_VALUE, Integer.MIN_VALUE + 1};
    static final long[] LONGS = {0, 1, -1, 3, 10, -8, 64, 1L << 31, 1L << 32, 0xffffffffL, 1000000007, -(1L << 40),
        Long.MAX_VALUE, Long.MIN_VALUE, 0x9e3779b97f4a7c15L};
    static final double[] DOUBLES = {0.0, -0.0, 1, -1.5, 0.1, 2, 3e9, -3e9, 1e19, 1e300, Double.MIN_VALUE, Double.NaN,
        Double.POSITIVE_INFINITY, Double.NEGATIVE_INFINITY};

    private static final String BOX = "RandomProgram$Box", WORLD = "RandomProgram$World", BOX_TYPE = "L" + BOX + ";";
    private static final String PARAMETERS = "L" + WORLD + ";IIJD)J";
    private static final String[] BOX_CLASSES = {BOX, BOX, "RandomProgram$Crate", "RandomProgram$Chest"};
    // The locals: the parameters, more of each type, and then counters and locks as they are needed.
    private static final int[] INT_LOCALS = {1, 2, 7, 8}, LONG_LOCALS = {3, 9}, BOX_LOCALS = {12, 13};
    private static final int DOUBLE_LOCAL = 5, FLOAT_LOCAL = 11, ARRAY_LOCAL = 14, FIRST_SPARE_LOCAL = 15;

    private final Random random;
    private final String name;
    private MethodVisitor code;
    private int method, spareLocal, counter, loopDepth;
    private Label loopExit;

    private RandomProgram(String name, long seed) {
        this.name = name;
        random = new Random(seed);
    }

    static byte[] generate(String name, long seed, int methods) {
        ClassWriter writer = new ClassWriter(ClassWriter.COMPUTE_FRAMES) {
            @Override protected String getCommonSuperClass(String a, String b) {
                return a.startsWith("Random") && b.startsWith("Random") ? BOX : "java/lang/Object";
            }
        };
        writer.visit(V17, ACC_FINAL, name, null, "java/lang/Object", new String[] {"RandomProgram$Runner"});
        RandomProgram program = new RandomProgram(name, seed);
        for (program.method = 0; program.method < methods; program.method++) program.addMethod(writer);
        program.addRunner(writer, methods);
        return writer.toByteArray();
    }

    private void addRunner(ClassWriter writer, int methods) {
        code = writer.visitMethod(0, "<init>", "()V", null, null);
        code.visitVarInsn(ALOAD, 0);
        code.visitMethodInsn(INVOKESPECIAL, "java/lang/Object", "<init>", "()V", false);
        emit(RETURN);
        code.visitMaxs(0, 0);
        code = writer.visitMethod(ACC_PUBLIC, "run", "(I" + PARAMETERS, null, null);
        int[] loads = {ALOAD, 2, ILOAD, 3, ILOAD, 4, LLOAD, 5, DLOAD, 7, ILOAD, 1};
        for (int i = 0; i < loads.length; i += 2) code.visitVarInsn(loads[i], loads[i + 1]);
        Label[] cases = labels(methods);
        code.visitTableSwitchInsn(0, methods - 1, cases[0], cases);
        for (int i = 0; i < methods; i++) {
            code.visitLabel(cases[i]);
            code.visitMethodInsn(INVOKESTATIC, name, "m" + i, "(" + PARAMETERS, false);
            emit(LRETURN);
        }
        code.visitMaxs(0, 0);
    }

    private void addMethod(ClassWriter writer) {
        code = writer.visitMethod(ACC_STATIC, "m" + method, "(" + PARAMETERS, null, null);
        spareLocal = FIRST_SPARE_LOCAL;
        counter = INT_LOCALS[0];
        for (int i = 2; i < INT_LOCALS.length; i++) store(ISTORE, INT_LOCALS[i], below(8));
        store(LSTORE, LONG_LOCALS[1], LONGS[below(LONGS.length)]);
        store(FSTORE, FLOAT_LOCAL, (float) DOUBLES[below(DOUBLES.length)]);
        for (int local : BOX_LOCALS) {
            newBox();
            storeBox(local);
        }
        assignArray();
        statements(method % 3 == 0 ? 1 : 3, 1 + below(5));
        returnLocals();
        code.visitMaxs(0, 0);
    }

    private int below(int bound) { return random.nextInt(bound); }
    private int oneOf(int... choices) { return choices[below(choices.length)]; }
    private void emit(int... opcodes) { for (int opcode : opcodes) code.visitInsn(opcode); }
    private void constant(Object value) { code.visitLdcInsn(value); }

    private static Label[] labels(int count) {
        Label[] labels = new Label[count];
        Arrays.setAll(labels, i -> new Label());
        return labels;
    }

    private void store(int opcode, int local, Object value) {
        constant(value);
        code.visitVarInsn(opcode, local);
    }

    private void world(String field, String type) {
        code.visitVarInsn(ALOAD, 0);
        code.visitFieldInsn(GETFIELD, WORLD, field, type);
    }

    private void library(String owner, String method, String descriptor) {
        code.visitMethodInsn(INVOKESTATIC, "java/lang/" + owner, method, descriptor, false);
    }

    private void returnLocals() {
        code.visitVarInsn(DLOAD, DOUBLE_LOCAL);
        library("Double", "doubleToLongBits", "(D)J");
        code.visitVarInsn(FLOAD, FLOAT_LOCAL);
        library("Float", "floatToIntBits", "(F)I");
        emit(I2L, LADD);
        for (int local : LONG_LOCALS) {
            code.visitVarInsn(LLOAD, local);
            emit(LXOR);
        }
        for (int local : INT_LOCALS) {
            constant(31L);
            emit(LMUL);
            code.visitVarInsn(ILOAD, local);
            emit(I2L, LADD);
        }
        emit(LRETURN);
    }

    private void newBox() {
        String type = method % 2 == 0 ? BOX : BOX_CLASSES[below(BOX_CLASSES.length)];
        code.visitTypeInsn(NEW, type);
        emit(DUP);
        code.visitMethodInsn(INVOKESPECIAL, type, "<init>", "()V", false);
    }

    // The cast keeps the local's type fixed, since ASM's frames miss a change at the end of a try block.
    private void storeBox(int local) {
        code.visitTypeInsn(CHECKCAST, BOX);
        code.visitVarInsn(ASTORE, local);
    }

    private void box() {
        switch (below(12)) {
            case 0 -> world("escaped", BOX_TYPE);
            case 1 -> {
                world("boxes", "[" + BOX_TYPE);
                code.visitVarInsn(ILOAD, oneOf(INT_LOCALS[0], counter));
                constant(7);
                emit(IAND, AALOAD);
            }
            default -> code.visitVarInsn(ALOAD, oneOf(BOX_LOCALS));
        }
    }

    private void assignArray() {
        if (below(3) == 0) {
            constant(oneOf(4, 16));
            code.visitIntInsn(NEWARRAY, T_INT);
        } else {
            world("ints", "[I");
        }
        code.visitVarInsn(ASTORE, ARRAY_LOCAL);
    }

    private void index(int depth) {
        switch (below(8)) {
            case 0, 1 -> constant(below(4));
            case 2 -> {
                integer(depth - 1);
                constant(oneOf(3, 15));
                emit(IAND);
            }
            case 3 -> {
                code.visitVarInsn(ILOAD, counter);
                constant(oneOf(1, 1, 2, 3));
                emit(IMUL);
                if (below(2) == 0) constant(oneOf(1, 1, 2, -1));
                else code.visitVarInsn(ILOAD, INT_LOCALS[1]);
                emit(IADD);
            }
            default -> code.visitVarInsn(ILOAD, counter);
        }
    }

    private void integer(int depth) {
        switch (depth <= 0 ? below(4) : below(22)) {
            case 0 -> constant(oneOf(INTS));
            case 1 -> code.visitVarInsn(ILOAD, counter);
            case 2, 3 -> code.visitVarInsn(ILOAD, oneOf(INT_LOCALS));
            case 4, 5, 6, 7 -> {
                integer(depth - 1);
                integer(depth - 1);
                emit(oneOf(IADD, IADD, ISUB, IMUL, IAND, IOR, IXOR, ISHL, ISHR, IUSHR));
            }
            case 8 -> {
                integer(depth - 1);
                integer(0);
                emit(oneOf(IDIV, IREM));
            }
            case 9 -> {
                integer(depth - 1);
                emit(oneOf(INEG, I2B, I2C, I2S));
            }
            case 10 -> {
                wide(depth - 1);
                if (below(2) == 0) emit(L2I);
                else library("Long", below(2) == 0 ? "bitCount" : "numberOfLeadingZeros", "(J)I");
            }
            case 11 -> {
                real(depth - 1);
                emit(below(2) == 0 ? new int[] {D2I} : new int[] {D2F, F2I});
            }
            case 12, 13 -> {
                code.visitVarInsn(ALOAD, ARRAY_LOCAL);
                index(depth);
                emit(IALOAD);
            }
            case 14 -> {
                world("bytes", "[B");
                index(depth);
                emit(BALOAD);
            }
            case 15, 16 -> {
                box();
                int field = below(5);
                code.visitFieldInsn(GETFIELD, BOX, field == 0 ? "b" : field == 1 ? "v" : "i", field == 0 ? "B" : "I");
            }
            case 17 -> {
                box();
                integer(depth - 1);
                code.visitMethodInsn(INVOKEVIRTUAL, BOX, below(3) == 0 ? "bump" : "mix", "(I)I", false);
            }
            case 18 -> {
                integer(depth - 1);
                integer(depth - 1);
                String[] names = {"min", "max", "floorMod", "rotateLeft", "rotateRight", "compareUnsigned"};
                int which = below(names.length);
                library(which < 3 ? "Math" : "Integer", names[which], "(II)I");
            }
            case 19 -> {
                integer(depth - 1);
                String[] names = {"abs", "reverseBytes", "numberOfTrailingZeros", "numberOfLeadingZeros", "bitCount"};
                int which = below(names.length);
                library(which == 0 ? "Math" : "Integer", names[which], "(I)I");
            }
            case 20 -> comparison(depth - 1);
            default -> {
                Label otherwise = new Label(), end = new Label();
                jumpIf(depth - 1, otherwise);
                integer(depth - 1);
                code.visitJumpInsn(GOTO, end);
                code.visitLabel(otherwise);
                integer(depth - 1);
                code.visitLabel(end);
            }
        }
    }

    private void wide(int depth) {
        switch (depth <= 0 ? below(3) : below(10)) {
            case 0 -> constant(LONGS[below(LONGS.length)]);
            case 1, 2 -> code.visitVarInsn(LLOAD, oneOf(LONG_LOCALS));
            case 3, 4, 5 -> {
                wide(depth - 1);
                wide(depth - 1);
                emit(oneOf(LADD, LSUB, LMUL, LAND, LOR, LXOR, LDIV, LREM));
            }
            case 6 -> {
                wide(depth - 1);
                integer(depth - 1);
                emit(oneOf(LSHL, LSHR, LUSHR));
            }
            case 7 -> {
                integer(depth - 1);
                emit(I2L, oneOf(NOP, LNEG));
            }
            case 8 -> {
                real(depth - 1);
                emit(D2L);
            }
            default -> {
                box();
                code.visitFieldInsn(GETFIELD, BOX, "j", "J");
            }
        }
    }

    private void real(int depth) {
        switch (depth <= 0 ? below(2) : below(9)) {
            case 0 -> constant(DOUBLES[below(DOUBLES.length)]);
            case 1 -> code.visitVarInsn(DLOAD, DOUBLE_LOCAL);
            case 2, 3 -> {
                real(depth - 1);
                real(depth - 1);
                emit(oneOf(DADD, DSUB, DMUL, DDIV, DREM));
            }
            case 4 -> {
                real(depth - 1);
                String[] names = {"abs", "sqrt", "floor", "ceil", "rint"};
                library("Math", names[below(names.length)], "(D)D");
                emit(oneOf(NOP, DNEG));
            }
            case 5 -> {
                integer(depth - 1);
                emit(below(2) == 0 ? new int[] {I2D} : new int[] {I2F, F2D});
            }
            case 6 -> {
                wide(depth - 1);
                emit(below(2) == 0 ? new int[] {L2D} : new int[] {L2F, F2D});
            }
            case 7 -> {
                code.visitVarInsn(FLOAD, FLOAT_LOCAL);
                real(depth - 1);
                emit(D2F, oneOf(FADD, FSUB, FMUL, FDIV, FREM), oneOf(NOP, FNEG), F2D);
            }
            default -> {
                box();
                code.visitFieldInsn(GETFIELD, BOX, "d", "D");
            }
        }
    }

    private void comparison(int depth) {
        int opcode = oneOf(LCMP, FCMPL, FCMPG, DCMPL, DCMPG);
        for (int operand = 0; operand < 2; operand++) {
            if (opcode == LCMP) wide(depth);
            else real(depth);
            if (opcode == FCMPL || opcode == FCMPG) emit(D2F);
        }
        emit(opcode);
    }

    private void jumpIf(int depth, Label target) {
        switch (below(9)) {
            case 0 -> {
                comparison(depth);
                code.visitJumpInsn(IFEQ + below(6), target);
            }
            case 1 -> {
                box();
                if (below(2) == 0) code.visitFieldInsn(GETFIELD, BOX, "next", BOX_TYPE);
                code.visitTypeInsn(INSTANCEOF, BOX_CLASSES[below(BOX_CLASSES.length)]);
                code.visitJumpInsn(oneOf(IFEQ, IFNE), target);
            }
            case 2 -> {
                box();
                box();
                code.visitJumpInsn(oneOf(IF_ACMPEQ, IF_ACMPNE), target);
            }
            case 3 -> {
                box();
                integer(depth);
                code.visitMethodInsn(INVOKEVIRTUAL, BOX, "isSmall", "(I)Z", false);
                code.visitJumpInsn(oneOf(IFEQ, IFNE), target);
            }
            default -> {
                integer(depth);
                integer(0);
                code.visitJumpInsn(IF_ICMPEQ + below(6), target);
            }
        }
    }

    private void statements(int depth, int count) {
        while (count-- > 0) {
            if (depth > 0 && below(5) < 2) compound(depth - 1);
            else simple();
        }
    }

    private void simple() {
        switch (below(23)) {
            case 0, 1, 2, 3 -> {
                integer(3);
                code.visitVarInsn(ISTORE, oneOf(INT_LOCALS));
            }
            case 4 -> {
                wide(3);
                code.visitVarInsn(LSTORE, oneOf(LONG_LOCALS));
            }
            case 5 -> {
                real(3);
                boolean narrows = below(3) == 0;
                if (narrows) emit(D2F);
                code.visitVarInsn(narrows ? FSTORE : DSTORE, narrows ? FLOAT_LOCAL : DOUBLE_LOCAL);
            }
            case 6, 7, 8 -> {
                boolean bytes = below(3) == 0;
                if (bytes) world("bytes", "[B");
                else code.visitVarInsn(ALOAD, ARRAY_LOCAL);
                index(2);
                integer(2);
                emit(bytes ? BASTORE : IASTORE);
            }
            case 9, 10, 11 -> storeField();
            case 12, 17, 18 -> {
                if (below(4) == 0) box();
                else newBox();
                if (below(20) == 0) code.visitTypeInsn(CHECKCAST, BOX_CLASSES[2]);
                storeBox(oneOf(BOX_LOCALS));
            }
            case 13, 14 -> rarelyEscape();
            case 15 -> assignArray();
            case 19, 20 -> code.visitIincInsn(oneOf(INT_LOCALS), oneOf(1, -3));
            case 16 -> {
                Label stay = new Label();
                jumpIf(1, stay);
                if (loopExit != null) code.visitJumpInsn(GOTO, loopExit);
                code.visitLabel(stay);
            }
            default -> note();
        }
    }

    private void storeField() {
        String[] names = {"i", "i", "b", "v", "j", "d", "next"}, types = {"I", "I", "B", "I", "J", "D", BOX_TYPE};
        int field = below(names.length);
        box();
        switch (types[field]) {
            case "J" -> wide(2);
            case "D" -> real(2);
            case BOX_TYPE -> box();
            default -> integer(2);
        }
        code.visitFieldInsn(PUTFIELD, BOX, names[field], types[field]);
    }

    private void rarelyEscape() {
        Label skip = new Label();
        code.visitVarInsn(ILOAD, INT_LOCALS[below(2)]);
        constant(oneOf(-1, 16, 1000, Integer.MAX_VALUE));
        code.visitJumpInsn(IF_ICMPNE, skip);
        code.visitVarInsn(ALOAD, 0);
        code.visitVarInsn(ALOAD, oneOf(BOX_LOCALS));
        emit(DUP2);
        code.visitMethodInsn(INVOKEVIRTUAL, WORLD, "noteLock", "(Ljava/lang/Object;)V", false);
        code.visitFieldInsn(PUTFIELD, WORLD, "escaped", BOX_TYPE);
        code.visitLabel(skip);
    }

    // Only every third method is called, and those call nothing, which bounds the running time.
    private void note() {
        code.visitVarInsn(ALOAD, 0);
        if (method % 3 == 0 || loopDepth > 1 || below(2) == 0) {
            wide(2);
        } else {
            emit(DUP);
            integer(1);
            integer(0);
            wide(0);
            real(0);
            code.visitMethodInsn(INVOKESTATIC, name, "m" + below(method / 3 + 1) * 3, "(" + PARAMETERS, false);
        }
        code.visitMethodInsn(INVOKEVIRTUAL, WORLD, "note", "(J)V", false);
    }

    private void compound(int depth) {
        switch (below(loopDepth < 2 ? 11 : 6)) {
            case 0, 1 -> {
                Label otherwise = new Label(), end = new Label();
                jumpIf(2, otherwise);
                statements(depth, 1 + below(2));
                if (below(8) == 0 && spareLocal == FIRST_SPARE_LOCAL) returnLocals();
                else code.visitJumpInsn(GOTO, end);
                code.visitLabel(otherwise);
                statements(depth, below(3));
                code.visitLabel(end);
            }
            case 2 -> switchStatement(depth);
            case 3, 4 -> tryStatement(depth);
            case 5 -> synchronizedStatement(depth);
            case 6 -> elementwiseLoop();
            default -> loop(depth);
        }
    }

    private void switchStatement(int depth) {
        Label[] cases = labels(2 + below(4));
        Label end = new Label();
        integer(1);
        if (below(2) == 0) code.visitTableSwitchInsn(-1, cases.length - 2, end, cases);
        else code.visitLookupSwitchInsn(end, Arrays.copyOf(new int[] {Integer.MIN_VALUE, 1, 2, 7, 1000}, cases.length), cases);
        for (Label label : cases) {
            code.visitLabel(label);
            statements(depth, below(2));
            if (below(3) > 0) code.visitJumpInsn(GOTO, end);
        }
        code.visitLabel(end);
    }

    private void tryStatement(int depth) {
        String[] caught = {"RuntimeException", "RuntimeException", "ArithmeticException", "IndexOutOfBoundsException"};
        Label start = new Label(), handler = new Label(), end = new Label();
        code.visitLabel(start);
        statements(depth, 1 + below(3));
        code.visitJumpInsn(GOTO, end);
        code.visitLabel(handler);
        code.visitTryCatchBlock(start, handler, handler, "java/lang/" + caught[below(caught.length)]);
        emit(POP);
        statements(0, below(2));
        code.visitLabel(end);
    }

    private void synchronizedStatement(int depth) {
        int lock = spareLocal++;
        Label start = new Label(), stop = new Label(), handler = new Label(), end = new Label(), outerExit = loopExit;
        box();
        emit(DUP);
        code.visitVarInsn(ASTORE, lock);
        emit(MONITORENTER);
        code.visitLabel(start);
        loopExit = null;
        statements(depth, 1 + below(3));
        loopExit = outerExit;
        code.visitVarInsn(ALOAD, lock);
        emit(MONITOREXIT);
        code.visitLabel(stop);
        code.visitJumpInsn(GOTO, end);
        code.visitLabel(handler);
        code.visitTryCatchBlock(start, stop, handler, null);
        code.visitVarInsn(ALOAD, lock);
        emit(MONITOREXIT, ATHROW);
        code.visitLabel(end);
        spareLocal--;
    }

    private void loopBound() {
        switch (below(4)) {
            case 0 -> constant(oneOf(3, 4, 15, 16));
            case 1 -> {
                code.visitVarInsn(ILOAD, INT_LOCALS[below(2)]);
                constant(32);
                emit(IREM);
            }
            default -> {
                code.visitVarInsn(ALOAD, ARRAY_LOCAL);
                emit(ARRAYLENGTH);
                constant(oneOf(0, 0, -1, -1, -2));
                emit(IADD);
            }
        }
    }

    private void element(String array, Type type, int index) {
        world((below(2) == 0 ? "many" : "more") + array, "[" + type);
        code.visitVarInsn(ILOAD, index);
        constant(oneOf(0, 0, 0, 0, 0, 1));
        emit(IADD);
    }

    private void elementwise(String array, Type type, int index, int depth) {
        boolean isReal = type.getSort() == Type.FLOAT || type.getSort() == Type.DOUBLE;
        if (depth == 0) {
            element(array, type, index);
            emit(type.getOpcode(IALOAD));
            return;
        }
        elementwise(array, type, index, depth - 1);
        int opcode = isReal ? oneOf(IADD, ISUB, IMUL, IDIV) : oneOf(IADD, ISUB, IMUL, IAND, IOR, IXOR, ISHL, ISHR, IUSHR);
        if (opcode >= ISHL && opcode <= IUSHR) constant(oneOf(INTS));
        else if (below(2) == 0) elementwise(array, type, index, below(depth));
        else code.visitVarInsn(type.getOpcode(ILOAD), switch (type.getSort()) {
            case Type.FLOAT -> FLOAT_LOCAL;
            case Type.DOUBLE -> DOUBLE_LOCAL;
            case Type.LONG -> LONG_LOCALS[0];
            default -> INT_LOCALS[0];
        });
        emit(type.getOpcode(opcode));
    }

    // Of the kind that can be vectorized, unless its iterations depend on each other.
    private void elementwiseLoop() {
        int kind = below(6), index = spareLocal;
        String array = new String[] {"Ints", "Longs", "Floats", "Doubles", "Bytes", "Chars"}[kind];
        Type type = Type.getType("IJFDBC".substring(kind, kind + 1));
        Label test = new Label(), exit = new Label();
        code.visitVarInsn(ILOAD, INT_LOCALS[1]);
        constant(7);
        emit(IAND);
        code.visitVarInsn(ISTORE, index);
        code.visitLabel(test);
        code.visitVarInsn(ILOAD, index);
        constant(oneOf(33, 64, 71, 79));
        code.visitJumpInsn(IF_ICMPGE, exit);
        if (kind < 2 && below(3) == 0) {
            int sum = kind == 0 ? INT_LOCALS[2] : LONG_LOCALS[1];
            code.visitVarInsn(type.getOpcode(ILOAD), sum);
            elementwise(array, type, index, below(3));
            emit(type.getOpcode(IADD));
            code.visitVarInsn(type.getOpcode(ISTORE), sum);
        } else {
            element(array, type, index);
            elementwise(array, type, index, below(3));
            emit(type.getOpcode(IASTORE));
        }
        code.visitIincInsn(index, 1);
        code.visitJumpInsn(GOTO, test);
        code.visitLabel(exit);
    }

    // Some loops can also be entered in the middle, which no Java compiler would allow.
    private void loop(int depth) {
        int outerCounter = counter, own = spareLocal++, limit = spareLocal++, step = oneOf(1, 1, 1, 2, 3, -1, -1, -2);
        Label test = new Label(), middle = new Label(), outerExit = loopExit, exit = new Label();
        loopBound();
        code.visitVarInsn(ISTORE, step > 0 ? limit : own);
        store(ISTORE, step > 0 ? own : limit, oneOf(0, 0, 0, 1));
        if (below(8) == 0) jumpIf(0, middle);
        counter = own;
        loopExit = exit;
        loopDepth++;
        code.visitLabel(test);
        code.visitVarInsn(ILOAD, own);
        code.visitVarInsn(ILOAD, limit);
        code.visitJumpInsn(step > 0 ? oneOf(IF_ICMPGE, IF_ICMPGE, IF_ICMPGT) : oneOf(IF_ICMPLE, IF_ICMPLT), exit);
        statements(depth, 1 + below(2));
        code.visitLabel(middle);
        statements(depth, below(3));
        code.visitIincInsn(own, step);
        code.visitJumpInsn(GOTO, test);
        code.visitLabel(exit);
        loopDepth--;
        loopExit = outerExit;
        counter = outerCounter;
        spareLocal -= 2;
    }
}
