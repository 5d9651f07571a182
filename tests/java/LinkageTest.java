// javac: --add-exports java.base/jdk.internal.org.objectweb.asm=ALL-UNNAMED
// flags: --add-exports=java.base/jdk.internal.org.objectweb.asm=ALL-UNNAMED
import java.util.regex.Pattern;
import jdk.internal.org.objectweb.asm.Opcodes;
import jdk.internal.org.objectweb.asm.Type;

/** Which method a call selects, and the error when classes do not fit together. */
public class LinkageTest implements Opcodes {
    static final String OBJECT = ClassMaker.OBJECT;

    static ClassMaker anInterface(String name, String... supers) {
        return new ClassMaker(ClassMaker.INTERFACE, name, OBJECT, supers);
    }

    /** The last class has the run method. */
    static Object run(ClassMaker... classes) throws Throwable {
        return new ClassMaker.Loader(classes).run(classes[classes.length - 1].name.replace('/', '.'));
    }

    static void fails(Class<? extends Throwable> error, String start, ClassMaker... classes) {
        Check.matches("^" + Pattern.quote(start), Check.thrown(error, () -> run(classes)).getMessage());
    }

    static ClassMaker caller(int opcode, String owner, String receiver) {
        return new ClassMaker("Main").calls(opcode, owner, receiver);
    }

    static void packagePrivateOverriding() throws Throwable {
        Check.equal("p/A", run(new ClassMaker("p/A").m(0), new ClassMaker("q/B", "p/A").m(ACC_PUBLIC),
                new ClassMaker("p/Main").calls(INVOKEVIRTUAL, "p/A", "q/B")));
        Check.equal("q/C", run(new ClassMaker("p/A").m(0), new ClassMaker("p/B", "p/A").m(ACC_PUBLIC),
                new ClassMaker("q/C", "p/B").m(ACC_PUBLIC), new ClassMaker("p/Main").calls(INVOKEVIRTUAL, "p/A", "q/C")));
        Check.equal("p/C", run(new ClassMaker("p/A").m(0), new ClassMaker("q/B", "p/A").m(0),
                new ClassMaker("p/C", "q/B").m(0), new ClassMaker("p/Main").calls(INVOKEVIRTUAL, "p/A", "p/C")));
        Check.equal("q/B", run(new ClassMaker("p/A").m(0), new ClassMaker("q/B", "p/A").m(0),
                new ClassMaker("p/C", "q/B").m(0), new ClassMaker("q/Main").calls(INVOKEVIRTUAL, "q/B", "p/C")));
    }

    static void overridingWasNotTransitiveBeforeJava7() throws Throwable {
        var loader = new ClassMaker.Loader(new ClassMaker("p/A").m(ACC_PUBLIC), new ClassMaker("p/B", "p/A").m(0),
                new ClassMaker("p/Main").calls(INVOKEVIRTUAL, "p/A", "q/C"));
        byte[] old = new ClassMaker("q/C", "p/B").m(ACC_PUBLIC).bytes();
        old[7] = V1_6;
        loader.define("q.C", old);
        Check.equal("p/B", loader.run("p.Main"));
    }

    static void defaults() throws Throwable {
        Check.equal("J", run(anInterface("I").m(ACC_PUBLIC), anInterface("J", "I").m(ACC_PUBLIC),
                new ClassMaker("A", OBJECT, "I"), new ClassMaker("B", "A", "J"), caller(INVOKEVIRTUAL, "A", "B")));
        Check.equal("I", run(anInterface("I").m(ACC_PUBLIC), anInterface("J").m(ACC_PUBLIC | ACC_ABSTRACT),
                new ClassMaker("A", OBJECT, "I", "J"), caller(INVOKEINTERFACE, "J", "A")));
        fails(IncompatibleClassChangeError.class, "Conflicting default methods: ", anInterface("I").m(ACC_PUBLIC),
                anInterface("J").m(ACC_PUBLIC), new ClassMaker("A", OBJECT, "I", "J"), caller(INVOKEVIRTUAL, "A", "A"));
        fails(AbstractMethodError.class, "Receiver class A does not define or inherit an implementation of the "
                + "resolved method 'abstract java.lang.String m()' of interface I.",
                anInterface("I").m(ACC_PUBLIC | ACC_ABSTRACT), new ClassMaker("A", OBJECT, "I"), caller(INVOKEINTERFACE, "I", "A"));
        fails(AbstractMethodError.class, "Method A.m()Ljava/lang/String; is abstract", anInterface("I").m(ACC_PUBLIC),
                anInterface("J", "I").m(ACC_PUBLIC | ACC_ABSTRACT), new ClassMaker("A", OBJECT, "J"), caller(INVOKEVIRTUAL, "A", "A"));
        fails(AbstractMethodError.class, "Receiver class C does not define or inherit an implementation of the resolved "
                + "method 'java.lang.String m()' of class A. Selected method is 'abstract java.lang.String B.m()'.",
                new ClassMaker("A").m(0), new ClassMaker(ACC_ABSTRACT, "B", "A").m(ACC_ABSTRACT),
                new ClassMaker("C", "B"), caller(INVOKEVIRTUAL, "A", "C"));
        Check.thrown(IllegalAccessError.class, () -> run(anInterface("I").m(ACC_PUBLIC),
                new ClassMaker("A", OBJECT, "I").m(0), caller(INVOKEINTERFACE, "I", "A")));
    }

    static void superCallsStartFromTheDirectSuperclass() throws Throwable {
        Check.equal("B", run(new ClassMaker("A").m(ACC_PUBLIC), new ClassMaker("B", "A").m(ACC_PUBLIC),
                new ClassMaker("C", "B").m(ACC_PUBLIC).calls(INVOKESPECIAL, "A", "C")));
        Check.equal("A", run(new ClassMaker("A").m(ACC_PUBLIC), new ClassMaker("B", "A").m(ACC_PUBLIC | ACC_STATIC),
                new ClassMaker("C", "B").calls(INVOKESPECIAL, "A", "C")));
    }

    static void supertypes() {
        fails(ClassCircularityError.class, "A", new ClassMaker("B", "A"), new ClassMaker("A", "B"));
        Check.thrown(ClassCircularityError.class, () -> new ClassMaker.Loader(
                new ClassMaker.Loader(new ClassMaker("A"))).define("A", new ClassMaker("A", "A").bytes()));
        fails(NoClassDefFoundError.class, "Missing", new ClassMaker("A", "Missing"));
        fails(IncompatibleClassChangeError.class, "class A cannot inherit from final class java.lang.String",
                new ClassMaker("A", "java/lang/String"));
        fails(IncompatibleClassChangeError.class, "class A has interface I as super class", anInterface("I"), new ClassMaker("A", "I"));
        fails(IncompatibleClassChangeError.class, "class A can not implement B, because it is not an interface",
                new ClassMaker("B"), new ClassMaker("A", OBJECT, "B"));
        fails(IncompatibleClassChangeError.class, "class B overrides final method A.m()Ljava/lang/String;",
                new ClassMaker("A").m(ACC_FINAL), new ClassMaker("B", "A").m(0));
        fails(IncompatibleClassChangeError.class, "class A cannot implement sealed interface java.lang.constant.ConstantDesc",
                new ClassMaker("A", OBJECT, "java/lang/constant/ConstantDesc"));
        fails(IllegalAccessError.class, "class q.B cannot access its superclass p.A (q.B and p.A are in unnamed module of loader 'made' @",
                new ClassMaker(0, "p/A", OBJECT), new ClassMaker("q/B", "p/A"));
    }

    static void members() throws Throwable {
        fails(NoSuchMethodError.class, "'java.lang.String A.m()'", new ClassMaker("A"), caller(INVOKEVIRTUAL, "A", "A"));
        fails(IncompatibleClassChangeError.class, "Expecting non-static method 'java.lang.String A.m()'",
                new ClassMaker("A").m(ACC_STATIC), caller(INVOKEVIRTUAL, "A", "A"));
        fails(IncompatibleClassChangeError.class, "Found class A, but interface was expected",
                new ClassMaker("A").m(0), caller(INVOKEINTERFACE, "A", "A"));
        fails(IllegalAccessError.class, "class Main tried to access private method 'java.lang.String A.m()' (Main and A are in",
                new ClassMaker("A").m(ACC_PRIVATE), caller(INVOKEVIRTUAL, "A", "A"));
        Check.equal("A", run(new ClassMaker("A").m(ACC_PRIVATE).with(writer -> writer.visitNestMember("Main")),
                caller(INVOKEVIRTUAL, "A", "A").with(writer -> writer.visitNestHost("A"))));
        Check.matches("current type is not listed as a nest member\\)$", Check.thrown(IllegalAccessError.class,
                () -> run(new ClassMaker("A").m(ACC_PRIVATE),
                        caller(INVOKEVIRTUAL, "A", "A").with(writer -> writer.visitNestHost("A")))).getMessage());
        fails(NoSuchFieldError.class, "f", new ClassMaker("A").run(code -> code.visitFieldInsn(GETSTATIC, "A", "f", "LA;")));
        fails(IllegalAccessError.class, "class A (in unnamed module @0x",
                new ClassMaker("A").run(code -> code.visitLdcInsn(Type.getObjectType("jdk/internal/misc/VM"))));
    }

    static void aFailedResolutionStaysFailed() {
        var loader = new ClassMaker.Loader(new ClassMaker("A").run(code -> code.visitLdcInsn(Type.getObjectType("Late"))));
        for (int attempt = 0; attempt < 2; attempt++) {
            Throwable error = Check.thrown(NoClassDefFoundError.class, () -> loader.run("A"));
            Check.equal("java.lang.ClassNotFoundException: Late", error.getCause().toString());
            if (attempt == 0) loader.define("Late", new ClassMaker("Late").bytes());
        }
        Check.matches("attempted duplicate class definition for Late", Check.thrown(LinkageError.class,
                () -> loader.define("Late", new ClassMaker("Late").bytes())).getMessage());
    }

    static ClassMaker.Loader loadersThatDisagreeOnT() {
        var parent = new ClassMaker.Loader(new ClassMaker("T"),
                new ClassMaker("A").field(ACC_PUBLIC | ACC_STATIC, "f", "[LT;"));
        return new ClassMaker.Loader(parent, new ClassMaker("T"),
                new ClassMaker("B").run(code -> code.visitFieldInsn(GETSTATIC, "A", "f", "[LT;")));
    }

    static void constraints() throws Throwable {
        var early = loadersThatDisagreeOnT();
        early.loadClass("T");
        early.getParent().loadClass("T");
        Check.matches("^loader constraint violation: when resolving field \"f\" of type ",
                Check.thrown(LinkageError.class, () -> early.run("B")).getMessage());

        var late = loadersThatDisagreeOnT();
        late.run("B");
        late.loadClass("T");
        Check.matches("^loader constraint violation: loader 'made' @\\w+ wants to load class T\\. A different class",
                Check.thrown(LinkageError.class, () -> late.getParent().loadClass("T")).getMessage());
    }

    static void deepHierarchies() throws Throwable {
        ClassMaker[] chain = new ClassMaker[12];
        for (int i = 0; i < chain.length; i++) chain[i] = new ClassMaker("C" + i, i == 0 ? OBJECT : "C" + (i - 1));
        var loader = new ClassMaker.Loader(chain);
        for (int i = 0; i < chain.length; i++) {
            for (int j = 0; j < chain.length; j++) {
                Class<?> first = loader.loadClass("C" + i), second = loader.loadClass("C" + j);
                Check.equal(i <= j, first.isAssignableFrom(second));
                Check.equal(i <= j, first.arrayType().isAssignableFrom(second.arrayType()));
            }
        }
        Check.that(Cloneable[].class.isAssignableFrom(int[][].class), "int[][] is a Cloneable[]");
        Check.that(!Object[].class.isAssignableFrom(int[].class), "int[] is no Object[]");
        Check.that(Object[][].class.isAssignableFrom(Runnable[][].class), "Runnable[][] is an Object[][]");
    }

    /** Reflection generates a class, which is exempt from access checks, for a method in frequent use. */
    static void generatedAccessors() throws Throwable {
        var loader = new ClassMaker.Loader(new ClassMaker("A").run(code -> code.visitLdcInsn("result")));
        var method = loader.loadClass("A").getMethod("run");
        for (int i = 0; i < 20; i++) Check.equal("result", method.invoke(null));
    }

    public static void main(String[] arguments) throws Throwable {
        packagePrivateOverriding();
        overridingWasNotTransitiveBeforeJava7();
        defaults();
        superCallsStartFromTheDirectSuperclass();
        supertypes();
        members();
        aFailedResolutionStaysFailed();
        constraints();
        deepHierarchies();
        generatedAccessors();
    }
}
