// javac: --add-exports java.base/jdk.internal.org.objectweb.asm=ALL-UNNAMED
// flags: --add-exports java.base/jdk.internal.org.objectweb.asm=ALL-UNNAMED

import static jdk.internal.org.objectweb.asm.Opcodes.*;

import java.lang.invoke.CallSite;
import java.lang.invoke.ConstantCallSite;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import jdk.internal.org.objectweb.asm.ClassWriter;
import jdk.internal.org.objectweb.asm.ConstantDynamic;
import jdk.internal.org.objectweb.asm.Handle;
import jdk.internal.org.objectweb.asm.MethodVisitor;
import jdk.internal.org.objectweb.asm.Type;

/** invokedynamic and the dynamic constants in shapes that javac does not emit. */
public class DynamicLinkTest {
    static final String OBJECT = "Ljava/lang/Object;";
    static int bootstrapCalls;

    static CallSite listArguments(MethodHandles.Lookup lookup, String name, MethodType type, Object... arguments) {
        bootstrapCalls++;
        if (name.equals("exception")) throw new IllegalStateException("refused");
        if (name.equals("error")) throw new NoSuchFieldError("refused");
        return new ConstantCallSite(MethodHandles.constant(Object.class, Arrays.asList(arguments)));
    }

    static Object makeConstant(MethodHandles.Lookup lookup, String name, Class<?> type, Object... arguments) {
        bootstrapCalls++;
        return switch (name) {
            case "nothing" -> null;
            case "ints" -> new int[] {1, 2};
            case "first" -> arguments[0];
            default -> throw new IllegalStateException(name);
        };
    }

    static Handle bootstrap(String name, String type, String result) {
        return new Handle(H_INVOKESTATIC, "DynamicLinkTest", name, "(Ljava/lang/invoke/MethodHandles$Lookup;"
                + "Ljava/lang/String;" + type + "[" + OBJECT + ")" + result, false);
    }

    static ConstantDynamic dynamic(String name, String type, Object... arguments) {
        return new ConstantDynamic(name, type, bootstrap("makeConstant", "Ljava/lang/Class;", OBJECT), arguments);
    }

    /** A class whose method returns what the code leaves on the stack. */
    static ClassWriter assemble(Consumer<MethodVisitor> code) {
        ClassWriter writer = new ClassWriter(ClassWriter.COMPUTE_MAXS);
        writer.visit(V17, ACC_SUPER, "Generated", null, "java/lang/Object", null);
        MethodVisitor method = writer.visitMethod(ACC_STATIC, "run", "()" + OBJECT, null, null);
        code.accept(method);
        method.visitInsn(ARETURN);
        method.visitMaxs(0, 0);
        return writer;
    }

    static MethodHandle compile(Consumer<MethodVisitor> code) throws Exception {
        return define(assemble(code).toByteArray());
    }

    static MethodHandle define(byte[] classFile) throws Exception {
        MethodHandles.Lookup generated = MethodHandles.lookup().defineHiddenClass(classFile, true);
        bootstrapCalls = 0;
        return generated.findStatic(generated.lookupClass(), "run", MethodType.methodType(Object.class));
    }

    static MethodHandle callSite(String name, Object... arguments) throws Exception {
        Handle bootstrap = bootstrap("listArguments", "Ljava/lang/invoke/MethodType;", "Ljava/lang/invoke/CallSite;");
        return compile(method -> method.visitInvokeDynamicInsn(name, "()" + OBJECT, bootstrap, arguments));
    }

    static MethodHandle load(Object constant) throws Exception {
        return compile(method -> method.visitLdcInsn(constant));
    }

    static void staticArguments() throws Throwable {
        Check.equal(List.of(), callSite("none").invoke());
        Check.equal(List.of(7), callSite("one", 7).invoke());
        Check.equal(List.of(1, 2L, 3f, 4d, "five", int[].class, MethodType.methodType(void.class, String.class)),
                callSite("many", 1, 2L, 3f, 4d, "five", Type.getType("[I"), Type.getType("(Ljava/lang/String;)V")).invoke());
        Check.equal(Arrays.asList((Object) null), callSite("lone", dynamic("nothing", OBJECT)).invoke());
        Check.equal(new int[] {1, 2}, ((List<?>) callSite("lone", dynamic("ints", "[I")).invoke()).get(0));
        Check.equal(List.of(9L), callSite("primitive", dynamic("first", "J", 9)).invoke());
    }

    static void linkedOnce() throws Throwable {
        for (MethodHandle run : List.of(callSite("once"), load(dynamic("nothing", OBJECT)), load(dynamic("ints", "[I")))) {
            bootstrapCalls = 0;
            Check.same(run.invoke(), run.invoke());
            Check.equal(1, bootstrapCalls);
        }
    }

    static void failures() throws Throwable {
        for (MethodHandle run : List.of(callSite("exception"), load(dynamic("refused", OBJECT)))) {
            bootstrapCalls = 0;
            Check.equal("refused", Check.thrown(BootstrapMethodError.class, () -> run.invoke()).getCause().getMessage());
            Check.thrown(BootstrapMethodError.class, () -> run.invoke());
            Check.equal(1, bootstrapCalls);
        }
        Check.thrown(NoSuchFieldError.class, () -> callSite("error").invoke());
        Check.thrown(NoClassDefFoundError.class, () -> load(Type.getType("(LAbsent;)V")).invoke());
        Check.thrown(IllegalAccessError.class, () -> load(Type.getType("()[Ljava/lang/AbstractStringBuilder;")).invoke());
    }

    static void constantThatNeedsItself() throws Throwable {
        ConstantDynamic constant = dynamic("first", OBJECT, "replaced");
        ClassWriter writer = assemble(method -> method.visitLdcInsn(constant));
        byte[] classFile = writer.toByteArray();
        Check.equal("replaced", define(classFile).invoke());
        // The file ends with the bootstrap method's argument.
        classFile[classFile.length - 1] = (byte) writer.newConst(constant);
        Check.thrown(StackOverflowError.class, () -> define(classFile).invoke());
    }

    static Object handle(int kind, String owner, String name, String descriptor, boolean isInterface) throws Throwable {
        return load(new Handle(kind, owner, name, descriptor, isInterface)).invoke();
    }

    static void handleConstants() throws Throwable {
        Check.equal(4, (int) ((MethodHandle) handle(H_INVOKEINTERFACE, "java/lang/CharSequence", "length", "()I", true)).invoke("four"));
        Check.same(System.out, ((MethodHandle) handle(H_GETSTATIC, "java/lang/System", "out", "Ljava/io/PrintStream;", false)).invoke());
        MethodHandle invoker = (MethodHandle) handle(H_INVOKEVIRTUAL, "java/lang/invoke/MethodHandle", "invokeExact", "()I", false);
        Check.equal(6, (int) invoker.invoke(MethodHandles.constant(int.class, 6)));
        Check.thrown(NoSuchMethodError.class, () -> handle(H_INVOKESTATIC, "java/lang/Math", "abs", "(LAbsent;)V", false));
        Check.thrown(NoSuchFieldError.class, () -> handle(H_GETFIELD, "java/lang/String", "absent", "I", false));
        Check.thrown(IllegalAccessError.class, () -> handle(H_GETFIELD, "java/lang/String", "hash", "I", false));
        Check.thrown(IncompatibleClassChangeError.class, () -> handle(H_INVOKESTATIC, "java/lang/String", "length", "()I", false));
        Check.thrown(IncompatibleClassChangeError.class, () -> handle(H_INVOKESTATIC, "java/util/List", "of", "()Ljava/util/List;", false));
    }

    public static void main(String[] arguments) throws Throwable {
        staticArguments();
        linkedOnce();
        failures();
        constantThatNeedsItself();
        handleConstants();
    }
}
