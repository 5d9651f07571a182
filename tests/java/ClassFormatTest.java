// javac: --add-exports java.base/jdk.internal.org.objectweb.asm=ALL-UNNAMED
// flags: --add-exports=java.base/jdk.internal.org.objectweb.asm=ALL-UNNAMED
// modes: default stress
import java.util.Arrays;
import jdk.internal.org.objectweb.asm.Opcodes;

/** Malformed class files get HotSpot's errors. */
public class ClassFormatTest implements Opcodes {
    static void refused(Class<? extends Throwable> error, String message, byte[] bytes) {
        Check.equal(message, Check.thrown(error, () -> new ClassMaker.Loader().define("A", bytes)).getMessage());
    }

    static void malformed(String message, byte[] bytes) {
        refused(ClassFormatError.class, message, bytes);
    }

    static void malformed(String message, ClassMaker made) {
        malformed(message, made.bytes());
    }

    static ClassMaker a() {
        return new ClassMaker("A");
    }

    static byte[] changed(int offset, int value) {
        byte[] bytes = a().bytes();
        bytes[offset] = (byte) value;
        return bytes;
    }

    static void header() {
        byte[] good = a().bytes();
        malformed("Truncated class file", Arrays.copyOf(good, good.length - 1));
        malformed("Extra bytes at the end of class file A", Arrays.copyOf(good, good.length + 1));
        malformed("Incompatible magic value 16693950 in class file A", changed(0, 0));
        malformed("Unknown constant tag 2 in class file A", changed(10, 2));
        malformed("Illegal UTF8 string in constant pool in class file A", changed(13, 0xff));
        refused(UnsupportedClassVersionError.class,
                "A (class file version 61.1) was compiled with an invalid non-zero minor version", changed(5, 1));
        Check.matches("^A has been compiled by a more recent version .* up to 61.0$", Check.thrown(
                UnsupportedClassVersionError.class,
                () -> new ClassMaker.Loader().define("A", changed(7, 62))).getMessage());
        refused(NoClassDefFoundError.class, "A (wrong name: B)", new ClassMaker("B").bytes());
        malformed("Illegal class modifiers in class A: 0x410",
                new ClassMaker(ACC_FINAL | ACC_ABSTRACT, "A", ClassMaker.OBJECT));
        malformed("Duplicate interface name \"I\" in class file A", new ClassMaker.Loader(),
                new ClassMaker("A", ClassMaker.OBJECT, "I", "I"));
    }

    static void malformed(String message, ClassLoader parent, ClassMaker made) {
        var loader = new ClassMaker.Loader(parent, made, new ClassMaker(ClassMaker.INTERFACE, "I", ClassMaker.OBJECT));
        Check.equal(message, Check.thrown(ClassFormatError.class, () -> loader.loadClass("A")).getMessage());
    }

    static void members() {
        malformed("Illegal field name \"a.b\" in class A", a().field(0, "a.b", "I"));
        malformed("Field \"f\" in class A has illegal signature \"V\"", a().field(0, "f", "V"));
        malformed("Illegal field modifiers in class A: 0x3", a().field(ACC_PUBLIC | ACC_PRIVATE, "f", "I"));
        malformed("Duplicate field name \"f\" with signature \"I\" in class file A",
                a().field(0, "f", "I").field(0, "f", "I"));
        malformed("Array type descriptor has more than 255 dimensions in class file A",
                a().field(0, "f", "[".repeat(256) + "I"));
        malformed("Inconsistent constant value type in class file A",
                a().with(writer -> writer.visitField(ACC_STATIC, "f", "J", null, 1)));
        malformed("Illegal method name \"<m>\" in class A", a().method(ACC_NATIVE, "<m>", "()V", null));
        malformed("Method m in class A has illegal modifiers: 0x408", a().m(ACC_STATIC | ACC_ABSTRACT));
        malformed("Code attribute in native or abstract methods in class file A", a().m(ACC_NATIVE));
        malformed("Absent Code attribute in method that is not native or abstract in class file A",
                a().method(0, "m", "()V", null));
        malformed("Too many arguments in method signature in class file A",
                a().method(ACC_NATIVE, "m", "(" + "I".repeat(255) + ")V", null));
        malformed("Duplicate method name \"m\" with signature \"()Ljava.lang.String;\" in class file A", a().m(0).m(0));
        malformed("Conflicting NestHost and NestMembers attributes in class file A", a().with(writer -> {
            writer.visitNestHost("H");
            writer.visitNestMember("M");
        }));
    }

    static void largestCountsAreAccepted() {
        ClassMaker made = a().method(ACC_NATIVE | ACC_STATIC, "m", "(" + "I".repeat(255) + ")V", null)
                .field(0, "deep", "[".repeat(255) + "I");
        Class<?> defined = new ClassMaker.Loader().define("A", made.bytes());
        Check.equal(255, defined.getDeclaredMethods()[0].getParameterCount());
        Check.equal(256, defined.getDeclaredFields()[0].getType().getName().length());
    }

    public static void main(String[] arguments) {
        header();
        members();
        largestCountsAreAccepted();
    }
}
