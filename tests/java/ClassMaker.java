import java.util.HashMap;
import java.util.Map;
import java.util.function.Consumer;
import jdk.internal.org.objectweb.asm.ClassWriter;
import jdk.internal.org.objectweb.asm.MethodVisitor;
import jdk.internal.org.objectweb.asm.Opcodes;

/** Makes class files that javac would not. A test that uses it exports the JDK's copy of ASM. */
final class ClassMaker implements Opcodes {
    static final String OBJECT = "java/lang/Object";
    static final String STRING_RESULT = "()Ljava/lang/String;";
    static final int INTERFACE = ACC_PUBLIC | ACC_INTERFACE | ACC_ABSTRACT;

    /** Defines the classes that it is given before it asks its parent. */
    static final class Loader extends ClassLoader {
        private final Map<String, byte[]> files = new HashMap<>();

        Loader(ClassLoader parent, ClassMaker... classes) {
            super("made", parent);
            for (ClassMaker made : classes) files.put(made.name.replace('/', '.'), made.bytes());
        }

        Loader(ClassMaker... classes) {
            this(null, classes);
        }

        Class<?> define(String name, byte[] bytes) {
            return defineClass(name, bytes, 0, bytes.length);
        }

        @Override
        protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
            if (!files.containsKey(name)) return super.loadClass(name, resolve);
            Class<?> loaded = findLoadedClass(name);
            return loaded != null ? loaded : define(name, files.get(name));
        }

        /** Calls the method that {@link ClassMaker#run} made. */
        Object run(String name) throws Throwable {
            try {
                return loadClass(name).getMethod("run").invoke(null);
            } catch (java.lang.reflect.InvocationTargetException wrapper) {
                throw wrapper.getCause();
            }
        }
    }

    final String name;
    final ClassWriter writer = new ClassWriter(ClassWriter.COMPUTE_MAXS);

    ClassMaker(int access, String name, String superName, String... interfaces) {
        this.name = name;
        writer.visit(61, access, name, null, superName, interfaces);
        if ((access & ACC_INTERFACE) != 0) return;
        method(ACC_PUBLIC, "<init>", "()V", code -> {
            code.visitVarInsn(ALOAD, 0);
            code.visitMethodInsn(INVOKESPECIAL, superName, "<init>", "()V", false);
            code.visitInsn(RETURN);
        });
    }

    ClassMaker(String name, String superName, String... interfaces) {
        this(ACC_PUBLIC, name, superName, interfaces);
    }

    ClassMaker(String name) {
        this(name, OBJECT);
    }

    ClassMaker with(Consumer<ClassWriter> change) {
        change.accept(writer);
        return this;
    }

    ClassMaker field(int access, String field, String descriptor) {
        writer.visitField(access, field, descriptor, null, null);
        return this;
    }

    /** A null body gives no Code attribute. */
    ClassMaker method(int access, String method, String descriptor, Consumer<MethodVisitor> body) {
        MethodVisitor code = writer.visitMethod(access, method, descriptor, null, null);
        if (body != null) {
            body.accept(code);
            code.visitMaxs(0, 0);
        }
        return this;
    }

    /** Adds a method m that returns the name of this class. */
    ClassMaker m(int access) {
        return method(access, "m", STRING_RESULT, (access & ACC_ABSTRACT) != 0 ? null : code -> {
            code.visitLdcInsn(name);
            code.visitInsn(ARETURN);
        });
    }

    /** Adds a static method that returns the reference that the body leaves. */
    ClassMaker run(Consumer<MethodVisitor> body) {
        return method(ACC_PUBLIC | ACC_STATIC, "run", "()Ljava/lang/Object;",
                body.andThen(code -> code.visitInsn(ARETURN)));
    }

    /** Adds a run method that calls owner.m on a new receiver. */
    ClassMaker calls(int opcode, String owner, String receiver) {
        return run(code -> {
            construct(code, receiver);
            code.visitMethodInsn(opcode, owner, "m", STRING_RESULT, opcode == INVOKEINTERFACE);
        });
    }

    static void construct(MethodVisitor code, String name) {
        code.visitTypeInsn(NEW, name);
        code.visitInsn(DUP);
        code.visitMethodInsn(INVOKESPECIAL, name, "<init>", "()V", false);
    }

    byte[] bytes() {
        return writer.toByteArray();
    }
}
