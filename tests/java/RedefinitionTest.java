// flags: -Djdk.attach.allowAttachSelf -XX:+StartAttachListener -Xbatch
// flags: --add-exports=java.base/jdk.internal.org.objectweb.asm=ALL-UNNAMED
// javac: --add-exports java.base/jdk.internal.org.objectweb.asm=ALL-UNNAMED
// modes: interpreted default stress

import com.sun.tools.attach.VirtualMachine;
import java.lang.instrument.ClassDefinition;
import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.Instrumentation;
import java.lang.instrument.UnmodifiableClassException;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.ref.WeakReference;
import java.security.ProtectionDomain;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import jdk.internal.org.objectweb.asm.ClassReader;
import jdk.internal.org.objectweb.asm.ClassVisitor;
import jdk.internal.org.objectweb.asm.ClassWriter;
import jdk.internal.org.objectweb.asm.MethodVisitor;
import jdk.internal.org.objectweb.asm.Opcodes;

/** Attaches to itself, and replaces the code of classes that are loaded, compiled and running. */
public class RedefinitionTest implements Opcodes {
    static Instrumentation instrumentation;
    static final int HOT = 20_000;

    public static void agentmain(String argument, Instrumentation given) {
        instrumentation = given;
    }

    /** Writes the class again with a new constant pool, and with its string constants mapped. */
    static byte[] rewrite(byte[] file, UnaryOperator<String> change) {
        ClassWriter writer = new ClassWriter(0);
        writer.newConst("shifts every index");
        new ClassReader(file).accept(new ClassVisitor(ASM8, writer) {
            @Override
            public MethodVisitor visitMethod(int access, String name, String type, String generic, String[] thrown) {
                return new MethodVisitor(ASM8, super.visitMethod(access, name, type, generic, thrown)) {
                    @Override
                    public void visitLdcInsn(Object value) {
                        super.visitLdcInsn(value instanceof String text ? change.apply(text) : value);
                    }
                };
            }
        }, 0);
        return writer.toByteArray();
    }

    static void redefine(Class<?> type, byte[] file) throws Exception {
        instrumentation.redefineClasses(new ClassDefinition(type, file));
    }

    static void say(Class<?> type, String word) throws Exception {
        redefine(type, rewrite(Jars.classFile(type), text -> word));
    }

    interface Speaker {
        default String byDefault() {
            return "old";
        }
    }

    static class Base {
        protected String inherited() {
            return "base";
        }
    }

    static class Subject extends Base implements Speaker {
        static int made;
        final String field;

        Subject() {
            field = "old";
            made++;
        }

        static synchronized String fixed() {
            return "old";
        }

        private String hidden() {
            return "old";
        }

        String virtual() {
            Supplier<String> lambda = () -> hidden();
            return lambda.get();
        }

        @Override
        protected String inherited() {
            return super.inherited() + field;
        }

        /** Its last constant is first resolved after the change. */
        static List<String> across(int turns, Check.Action change) throws Throwable {
            String before = null;
            for (int turn = 0; turn < turns; turn++) before = fixed();
            change.run();
            System.gc();
            return List.of(before, fixed(), "running");
        }
    }

    static class Heir extends Subject {}

    /** Its code names its own type, to the verifier and to the compiler. */
    static class Node {
        static Node leaf() {
            return new Leaf();
        }

        static String nameOf(Node node) {
            return node.name();
        }

        String name() {
            return "old";
        }
    }

    static class Leaf extends Node {}

    static void aClassIsStillItsOwnType() throws Exception {
        say(Node.class, "node");
        for (int i = 0; i < HOT; i++) Check.equal("node", Node.nameOf(Node.leaf()));
    }

    static void checkCalls(Subject subject, MethodHandle handle, String word) throws Throwable {
        for (int i = 0; i < HOT / 10; i++) {
            Check.equal(word, Subject.fixed());
            Check.equal(word, subject.virtual());
            Check.equal(word, subject.byDefault());
            Check.equal(word, (String) handle.invokeExact(subject));
        }
    }

    static void everyKindOfCall() throws Throwable {
        Subject subject = new Heir();
        MethodHandle handle =
                MethodHandles.lookup().findVirtual(Subject.class, "virtual", MethodType.methodType(String.class));
        var method = Subject.class.getDeclaredMethod("fixed");
        checkCalls(subject, handle, "old");
        for (String word : List.of("second", "third")) {
            say(Subject.class, word);
            say(Speaker.class, word);
            checkCalls(subject, handle, word);
            Check.equal(word, method.invoke(null));
            Check.equal("base" + word, new Subject().inherited());
        }
        Check.equal("baseold", subject.inherited());
        Check.equal(3, Subject.made);
    }

    static void runningFramesKeepTheirCode() throws Throwable {
        redefine(Subject.class, Jars.classFile(Subject.class));
        Check.equal(List.of("old", "new", "running"), Subject.across(HOT * 10, () -> say(Subject.class, "new")));
        Check.equal(List.of("new", "newer", "new"), Subject.across(1, () -> say(Subject.class, "newer")));
    }

    static volatile boolean spinning;

    static void anotherThreadsLoopSeesTheChange() throws Exception {
        say(Subject.class, "go");
        Thread spinner = new Thread(() -> {
            for (int turn = 0; Subject.fixed() != "stop"; turn++) if (turn == HOT * 10) spinning = true;
        });
        spinner.start();
        while (!spinning) Thread.yield();
        say(Subject.class, "stop");
        spinner.join();
    }

    static ClassFileTransformer transformer(String target, UnaryOperator<byte[]> change) {
        return new ClassFileTransformer() {
            @Override
            public byte[] transform(Module module, ClassLoader loader, String name, Class<?> redefined,
                    ProtectionDomain domain, byte[] file) {
                return target.equals(name) ? change.apply(file) : null;
            }
        };
    }

    static class Late {
        static String text() {
            return "file";
        }
    }

    static void retransformationStartsAfterTheFixedAgents() throws Exception {
        var fixed = transformer("RedefinitionTest$Late", file -> rewrite(file, text -> text + " fixed"));
        var again = transformer("RedefinitionTest$Late", file -> rewrite(file, text -> text + " again"));
        instrumentation.addTransformer(again, true);
        instrumentation.addTransformer(fixed, false);
        Check.equal("file fixed again", Late.text());
        instrumentation.retransformClasses(Late.class);
        Check.equal("file fixed again", Late.text());
        say(Late.class, "other");
        Check.equal("other fixed again", Late.text());
        instrumentation.removeTransformer(again);
        instrumentation.retransformClasses(Late.class);
        Check.equal("other fixed", Late.text());
    }

    static void classesOfTheJdk() throws Exception {
        Module base = Object.class.getModule(), ours = RedefinitionTest.class.getModule();
        var upper = transformer("java/util/Optional", file -> rewrite(file, String::toUpperCase));
        var same = transformer("java/lang/Object", file -> rewrite(file, text -> text));
        Check.that(!base.canRead(ours), "java.base does not read the agent at first");
        instrumentation.addTransformer(upper, true);
        instrumentation.addTransformer(same, true);
        instrumentation.retransformClasses(java.util.Optional.class, Object.class);
        Check.equal("OPTIONAL.EMPTY", java.util.Optional.empty().toString());
        Check.matches("^java.lang.Object@", new Object().toString());
        Check.that(base.canRead(ours), "java.base reads the agent");
    }

    static ClassMaker made() {
        return new ClassMaker("Made").run(code -> code.visitLdcInsn("first"));
    }

    static void refused(Class<?> type, ClassMaker changed, String what) {
        Check.matches(what,
                Check.thrown(UnsupportedOperationException.class, () -> redefine(type, changed.bytes())).getMessage());
    }

    static byte[] asJava5(ClassMaker maker) {
        byte[] file = maker.bytes();
        file[7] = V1_5;
        return file;
    }

    static WeakReference<Object> refusals() throws Throwable {
        ClassMaker.Loader loader = new ClassMaker.Loader(made());
        Class<?> type = loader.loadClass("Made");
        refused(type, made().field(0, "added", "I"), "add/remove fields");
        refused(type, made().m(ACC_PUBLIC), "add a method");
        refused(type, new ClassMaker("Made"), "delete a method");
        refused(type, new ClassMaker("Made", "java/lang/Number"), "superclass or interfaces");
        refused(type, new ClassMaker(ACC_FINAL, "Made", ClassMaker.OBJECT), "class modifiers");
        refused(type, made().with(writer -> writer.visitNestMember("Other")), "NestMembers");
        refused(type, new ClassMaker("Made").method(ACC_NATIVE, "run", "()Ljava/lang/Object;", null),
                "method modifiers");
        Check.thrown(NoClassDefFoundError.class, () -> redefine(type, new ClassMaker("Other").bytes()));
        Check.thrown(ClassFormatError.class, () -> redefine(type, new byte[3]));
        Check.thrown(UnmodifiableClassException.class, () -> redefine(int[].class, made().bytes()));

        ClassMaker bad = new ClassMaker("Made").run(code -> code.visitInsn(ICONST_0));
        ClassMaker good = new ClassMaker("Made").run(code -> code.visitLdcInsn("second"));
        Check.thrown(VerifyError.class, () -> redefine(type, asJava5(bad)));
        Check.thrown(VerifyError.class, () -> instrumentation.redefineClasses(
                new ClassDefinition(type, good.bytes()), new ClassDefinition(type, bad.bytes())));
        Check.equal("first", loader.run("Made"));
        redefine(type, asJava5(good));
        Check.equal("second", loader.run("Made"));
        Check.that(List.of(instrumentation.getInitiatedClasses(loader)).contains(type), "its loader lists it");
        return new WeakReference<>(loader);
    }

    public static void main(String[] arguments) throws Throwable {
        VirtualMachine.attach(Long.toString(ProcessHandle.current().pid())).loadAgent(Jars.write("agent.jar", Map.of(),
                "Agent-Class: RedefinitionTest", "Can-Redefine-Classes: true", "Can-Retransform-Classes: true"));
        everyKindOfCall();
        aClassIsStillItsOwnType();
        runningFramesKeepTheirCode();
        anotherThreadsLoopSeesTheChange();
        WeakReference<Object> loader = refusals();
        System.gc();
        Check.that(loader.get() == null, "a redefined class can be unloaded");
        retransformationStartsAfterTheFixedAgents();
        classesOfTheJdk();
        Check.that(List.of(instrumentation.getAllLoadedClasses()).containsAll(List.of(Late.class, int[].class)),
                "all classes are listed");
        Check.equal(16 + 8 * 100, instrumentation.getObjectSize(new long[100]));
    }
}
