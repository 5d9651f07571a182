// modes: default
// javac: --add-exports java.base/jdk.internal.org.objectweb.asm=ALL-UNNAMED

import static jdk.internal.org.objectweb.asm.Opcodes.*;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MutableCallSite;
import java.lang.ref.Reference;
import java.lang.ref.WeakReference;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.Consumer;
import java.util.function.IntSupplier;
import java.util.function.IntUnaryOperator;
import jdk.internal.org.objectweb.asm.ClassWriter;
import jdk.internal.org.objectweb.asm.Label;
import jdk.internal.org.objectweb.asm.MethodVisitor;

/** When code is made and freed, and the flags that steer and show that. Each case runs in a VM of its own. */
public class CodeLifetimeTest {
    public static class Plugin implements IntUnaryOperator {
        static final int[] TABLE = {5};

        @Override
        public int applyAsInt(int value) {
            return value + TABLE[0];
        }
    }

    static class PluginLoader extends ClassLoader {
        PluginLoader() {
            super(null);
        }

        Object instantiate(byte[] bytes) throws ReflectiveOperationException {
            return defineClass(null, bytes, 0, bytes.length).getConstructor().newInstance();
        }
    }

    /** A method of the application inlines a plugin, with its constants, and must not keep it loaded. */
    static class Unloading {
        static int host(IntUnaryOperator plugin, int value) {
            return plugin.applyAsInt(value);
        }

        static Reference<?> usePlugin() throws Exception {
            byte[] bytes = Unloading.class.getResourceAsStream("CodeLifetimeTest$Plugin.class").readAllBytes();
            IntUnaryOperator plugin = (IntUnaryOperator) new PluginLoader().instantiate(bytes);
            for (int i = 0; i < 1000; i++) {
                if (i == 500) System.gc();
                Check.equal(i + 5, host(plugin, i));
            }
            return new WeakReference<>(plugin.getClass());
        }

        public static void main(String[] args) throws Exception {
            Reference<?> plugin = usePlugin();
            System.gc();
            Check.that(plugin.refersTo(null), "the plugin is unloaded");
            Check.equal(-3, host(value -> -value, 3));
        }
    }

    static byte[] largeOperator(Consumer<MethodVisitor> body) {
        ClassWriter writer = new ClassWriter(ClassWriter.COMPUTE_MAXS);
        String[] interfaces = {"java/util/function/IntUnaryOperator"};
        writer.visit(V1_5, ACC_PUBLIC, "Large", null, "java/lang/Object", interfaces);
        MethodVisitor code = writer.visitMethod(ACC_PUBLIC, "<init>", "()V", null, null);
        code.visitVarInsn(ALOAD, 0);
        code.visitMethodInsn(INVOKESPECIAL, "java/lang/Object", "<init>", "()V", false);
        code.visitInsn(RETURN);
        code.visitMaxs(0, 0);
        code = writer.visitMethod(ACC_PUBLIC, "applyAsInt", "(I)I", null, null);
        body.accept(code);
        code.visitInsn(IRETURN);
        code.visitMaxs(0, 0);
        return writer.toByteArray();
    }

    /** Runs more hot code than the cache holds. */
    static class Crowding {
        static final int STEPS = 4000;

        static void multiplyAndFlip(MethodVisitor code) {
            code.visitVarInsn(ILOAD, 1);
            for (int step = 0; step < STEPS; step++) {
                code.visitIntInsn(SIPUSH, 1001);
                code.visitInsn(IMUL);
                code.visitIntInsn(SIPUSH, step + 200);
                code.visitInsn(IXOR);
            }
        }

        public static void main(String[] args) throws Exception {
            int expected = 7;
            for (int step = 0; step < STEPS; step++) expected = expected * 1001 ^ step + 200;
            byte[] bytes = largeOperator(Crowding::multiplyAndFlip);
            IntUnaryOperator[] operators = new IntUnaryOperator[60];
            for (int i = 0; i < operators.length; i++) {
                operators[i] = (IntUnaryOperator) new PluginLoader().instantiate(bytes);
                for (int call = 0; call < 50; call++) Check.equal(expected, operators[i].applyAsInt(7));
            }
            for (IntUnaryOperator operator : operators) Check.equal(expected, operator.applyAsInt(7));
        }
    }

    /** Retired code must not go on holding the old target of a call site. */
    static class Relinking {
        static final MutableCallSite SITE = new MutableCallSite(MethodHandles.constant(Object.class, new Object()));
        static final MethodHandle INVOKER = SITE.dynamicInvoker();

        static Object fetch() throws Throwable {
            return INVOKER.invokeExact();
        }

        public static void main(String[] args) throws Throwable {
            Reference<?> first = new WeakReference<>(fetch());
            for (int i = 0; i < 100; i++) fetch();
            SITE.setTarget(MethodHandles.constant(Object.class, "second"));
            System.gc();
            System.gc();
            Check.that(first.refersTo(null), "the first target is collected");
        }
    }

    /** Keeps so many values alive through so many blocks that allocating registers is not worth the memory. */
    static class Sprawl {
        static final int VALUES = 900;

        static void spreadAndGather(MethodVisitor code) {
            for (int i = 0; i < VALUES; i++) {
                code.visitVarInsn(ILOAD, 1);
                code.visitIntInsn(SIPUSH, i + 1);
                code.visitInsn(IXOR);
                code.visitVarInsn(ISTORE, 2 + i);
            }
            for (int i = 0; i < VALUES; i++) {
                Label skip = new Label();
                code.visitVarInsn(ILOAD, 2 + i);
                code.visitJumpInsn(IFNE, skip);
                code.visitMethodInsn(INVOKESTATIC, "java/lang/Thread", "yield", "()V", false);
                code.visitLabel(skip);
            }
            code.visitInsn(ICONST_0);
            for (int i = 0; i < VALUES; i++) {
                code.visitVarInsn(ILOAD, 2 + i);
                code.visitInsn(IADD);
            }
        }

        public static void main(String[] args) throws Exception {
            var operator = (IntUnaryOperator) new PluginLoader().instantiate(largeOperator(Sprawl::spreadAndGather));
            Check.equal(VALUES * (VALUES + 1) / 2, operator.applyAsInt(0));
        }
    }

    /** Deoptimization finds no room for an object that was optimized away. */
    static class NoRoom {
        static final Object LOCK = new Object();
        static Object[] ballast;
        static Object escaped;

        static int speculate(boolean rare, int value) {
            int[] pair = {value, value};
            synchronized (LOCK) {
                if (rare) escaped = pair;
                return pair[0] + pair[1];
            }
        }

        static void fillHeap() {
            for (int length = 1 << 18; length > 0; length /= 2) {
                try {
                    while (true) {
                        Object[] link = new Object[length];
                        link[0] = ballast;
                        ballast = link;
                    }
                } catch (OutOfMemoryError full) {
                    // Go on with smaller links.
                }
            }
        }

        public static void main(String[] args) {
            for (int i = 0; i < 1000; i++) speculate(false, i);
            boolean failed = false;
            fillHeap();
            try {
                speculate(true, 1);
            } catch (OutOfMemoryError expected) {
                failed = true;
            }
            ballast = null;
            Check.that(failed, "the caller gets OutOfMemoryError");
            Check.that(!Thread.holdsLock(LOCK), "the dropped frame's lock is released");
            Check.equal(4, speculate(true, 2));
        }
    }

    /** The class cannot be found, so compiled code can only hand that path to the interpreter. */
    public static class GivingUp implements IntSupplier {
        static class Missing {}

        @Override
        public int getAsInt() {
            try {
                return new Missing().hashCode();
            } catch (NoClassDefFoundError expected) {
                return 1;
            }
        }

        public static void main(String[] args) throws Exception {
            byte[] bytes = GivingUp.class.getResourceAsStream("CodeLifetimeTest$GivingUp.class").readAllBytes();
            var orphan = (IntSupplier) new PluginLoader().instantiate(bytes);
            for (int i = 0; i < 4000; i++) Check.equal(1, orphan.getAsInt());
        }
    }

    static class Named {
        static int first(int value) {
            return value + 1;
        }

        static long first(long value) {
            return value + 1;
        }

        static int second(int value) {
            return value + 2;
        }

        public static void main(String[] args) {
            long sum = 0;
            for (int i = 0; i < 1000; i++) sum += first(i) + first((long) i) + second(i);
            System.out.println("pid " + ProcessHandle.current().pid() + ", sum " + sum);
        }
    }

    static Child run(Class<?> program, String... options) throws Exception {
        String common = "-Xbatch -XX:CompileThreshold=10 -XX:+PrintCompilation"
                + " --add-exports=java.base/jdk.internal.org.objectweb.asm=ALL-UNNAMED ";
        return Child.java((common + String.join(" ", options) + " " + program.getName()).split(" ")).exits(0);
    }

    static void checkCommands() throws Exception {
        run(Named.class, "-XX:CompileCommand=compileonly,*Named.first(J)J", "-XX:CompileCommand=quiet")
                .prints("Named::first \\(4 bytes\\)\n", "Named::second .* COMPILE SKIPPED: excluded")
                .omits("CompileCommand '");
        run(Named.class, "-XX:CompileCommand=exclude,java/*::*", "-XX:CompileCommand=print,CodeLifetimeTest$Named::second",
                        "-XX:CompileCommand=break,*::*", "-XX:CompileCommand=exclude,nonsense")
                .prints("Named::second: \\d+ bytes of code at", "  0x[0-9a-f]+  ret\n",
                        "java.lang.String::hashCode .* COMPILE SKIPPED",
                        "'break,\\*::\\*' has no effect", "'exclude,nonsense' is ignored")
                .omits("Named::first: ");
    }

    static void checkPerfMap() throws Exception {
        String output = run(Named.class, "-XX:CompileCommand=compileonly,*Named::*", "-XX:+DumpPerfMapAtExit").output();
        Path map = Path.of("/tmp/perf-" + output.replaceAll("(?s).*pid (\\d+).*", "$1") + ".map");
        String lines = Files.readString(map);
        Files.delete(map);
        Check.matches("(?m)^[0-9a-f]+ [0-9a-f]+ CodeLifetimeTest\\$Named::second$", lines);
    }

    public static void main(String[] args) throws Exception {
        run(Unloading.class, "-XX:CompileCommand=compileonly,*::host", "-XX:CompileThreshold=200", "-XX:+PrintInlining")
                .prints("Plugin::applyAsInt .* inline", "::host .* made not entrant: class unloaded");
        run(Crowding.class, "-XX:CompileCommand=compileonly,Large::*", "-XX:ReservedCodeCacheSize=2m")
                .prints("made not entrant: code cache full(?s:.*)Large::applyAsInt \\(\\d+ bytes\\)\n");
        run(Sprawl.class, "-XX:CompileCommand=compileonly,Large::*", "-Xcomp", "-XX:-VerifyIR")
                .prints("Large::applyAsInt .* COMPILE SKIPPED: too many live values");
        run(Relinking.class, "-XX:CompileCommand=compileonly,*::fetch")
                .prints("::fetch .* made not entrant: call site changed");
        run(NoRoom.class, "-XX:CompileCommand=compileonly,*::speculate", "-XX:CompileThreshold=200", "-Xmx8m")
                .prints("::speculate .* made not entrant: unreached");
        run(GivingUp.class, "-XX:CompileCommand=compileonly,*::getAsInt")
                .prints("::getAsInt .* made not entrant: keeps returning to the interpreter");
        checkCommands();
        checkPerfMap();
    }
}
