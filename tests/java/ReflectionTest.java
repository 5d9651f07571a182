// javac: -parameters

import java.io.IOException;
import java.io.Serializable;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.Member;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.RecordComponent;
import java.util.Arrays;
import java.util.List;
import java.util.Set;

/** What reflection says about classes and their members. */
public class ReflectionTest {
    @Retention(RetentionPolicy.RUNTIME)
    @interface Note {
        String text() default "none";
        int number() default 1;
        long big() default 1L << 40;
        float small() default 0.5f;
        double real() default -2.25;
    }

    @Retention(RetentionPolicy.RUNTIME)
    @Target(ElementType.TYPE_USE)
    @interface Typed {}

    @Note(text = "on a class", number = 7)
    protected abstract static class Sample<T> implements @Typed Comparable<T>, Serializable {
        static final long serialVersionUID = System.nanoTime();
        @Note public volatile @Typed List<T> items;
        private transient int[][] grid;

        Sample() {}
        public Sample(@Note(number = 3) final int size, String... names) throws IOException {}

        @Note(real = 8)
        public synchronized <U> @Typed U pick(long first, U second) throws IOException, Error {
            return second;
        }

        private static native void hidden();
    }

    sealed interface Shape permits Point, Blank {}
    record Point(@Note int x, @Typed List<String> tags) implements Shape {}
    enum Blank implements Shape { ONE }

    static List<String> names(Member[] members) {
        return Arrays.stream(members).map(Member::getName).sorted().toList();
    }

    static void kinds() {
        Check.equal("protected abstract static", Modifier.toString(Sample.class.getModifiers()));
        Check.equal("protected abstract final", Modifier.toString(Sample[][].class.getModifiers()));
        Check.equal("public abstract final", Modifier.toString(int.class.getModifiers()));
        Check.equal(new Class<?>[] {Comparable.class, Serializable.class}, Sample.class.getInterfaces());
        Check.equal(new Class<?>[] {Cloneable.class, Serializable.class}, int[].class.getInterfaces());
        Check.equal(0, void.class.getInterfaces().length);
        Check.same("[[LReflectionTest$Sample;", Sample[][].class.getName());
        Check.that(Shape.class.isInterface() && !Shape[].class.isInterface(), "only Shape is an interface");
        Check.that(Blank.class.isEnum() && Note.class.isAnnotation(), "an enum and an annotation");
        Check.equal(0, int[].class.getDeclaredMethods().length + int.class.getDeclaredFields().length);
        Check.equal("java.lang.Comparable<T>", Sample.class.getGenericInterfaces()[0].getTypeName());
    }

    static void members() throws Exception {
        Check.equal(List.of("grid", "items", "serialVersionUID"), names(Sample.class.getDeclaredFields()));
        Check.equal(List.of("items"), names(Sample.class.getFields()));
        Check.equal(List.of("hidden", "pick"), names(Sample.class.getDeclaredMethods()));
        Check.equal(2, Sample.class.getDeclaredConstructors().length);
        Check.equal("public volatile java.util.List<T> ReflectionTest$Sample.items",
                Sample.class.getField("items").toGenericString());
        Check.equal("public synchronized <U> U ReflectionTest$Sample.pick(long,U)"
                + " throws java.io.IOException,java.lang.Error",
                Sample.class.getMethod("pick", long.class, Object.class).toGenericString());
        Constructor<?> constructor = Sample.class.getConstructors()[0];
        Check.equal("[final int size, java.lang.String... names]", Arrays.toString(constructor.getParameters()));
        Check.equal(new Class<?>[] {IOException.class}, constructor.getExceptionTypes());
        Check.equal(List.of("clazz", "flags", "method", "name", "resolution", "type"),
                names(Arrays.stream(Class.forName("java.lang.invoke.MemberName").getDeclaredFields())
                        .filter(field -> !Modifier.isStatic(field.getModifiers()))
                        .toArray(Field[]::new)));
    }

    static void annotations() throws Exception {
        Note note = Sample.class.getAnnotation(Note.class);
        Check.equal(List.of("on a class", 7, 1L << 40, 0.5f, -2.25),
                List.of(note.text(), note.number(), note.big(), note.small(), note.real()));
        Field items = Sample.class.getField("items");
        Method pick = Sample.class.getMethod("pick", long.class, Object.class);
        Check.equal("none", items.getAnnotation(Note.class).text());
        Check.equal(8.0, pick.getAnnotation(Note.class).real());
        Check.equal(3, ((Note) Sample.class.getConstructors()[0].getParameterAnnotations()[0][0]).number());
        Check.that(items.getAnnotatedType().isAnnotationPresent(Typed.class), "a field's type annotation");
        Check.that(pick.getAnnotatedReturnType().isAnnotationPresent(Typed.class), "a result's");
        Check.that(Sample.class.getAnnotatedInterfaces()[0].isAnnotationPresent(Typed.class), "an interface's");
    }

    static final Object IN_INITIALIZER = new Object() {};

    static void nesting() throws Exception {
        class Local {}
        Check.equal("Local", Local.class.getSimpleName());
        Check.equal(ReflectionTest.class.getDeclaredMethod("nesting"), Local.class.getEnclosingMethod());
        Check.same(null, Local.class.getDeclaringClass());
        Class<?> anonymous = IN_INITIALIZER.getClass();
        Check.equal("", anonymous.getSimpleName());
        Check.same(null, anonymous.getEnclosingMethod());
        Check.same(ReflectionTest.class, anonymous.getEnclosingClass());
        Check.same(ReflectionTest.class, Sample.class.getDeclaringClass());
        Check.equal(Set.of(Note.class, Typed.class, Sample.class, Shape.class, Point.class, Blank.class),
                Set.of(ReflectionTest.class.getDeclaredClasses()));
        Check.same(ReflectionTest.class, Local.class.getNestHost());
        Check.same(ReflectionTest.class, Local.class.getNestMembers()[0]);
        Check.equal(10, Point.class.getNestMembers().length);
        Check.that(Local.class.isNestmateOf(Point.class) && !Local.class.isNestmateOf(Check.class), "one nest");
    }

    static void recordsAndSealing() throws Exception {
        Check.equal(new Class<?>[] {Point.class, Blank.class}, Shape.class.getPermittedSubclasses());
        Check.same(null, Sample.class.getPermittedSubclasses());
        Check.same(null, Sample.class.getRecordComponents());
        RecordComponent[] components = Point.class.getRecordComponents();
        Check.equal("[int x, java.util.List tags]", Arrays.toString(components));
        Check.equal((Object) 4, components[0].getAccessor().invoke(new Point(4, null)));
        Check.equal(1, components[0].getAnnotation(Note.class).number());
        Check.equal("@ReflectionTest$Typed() java.util.List<java.lang.String>",
                components[1].getAnnotatedType().toString());
        Field x = Point.class.getDeclaredField("x");
        x.setAccessible(true);
        Check.thrown(IllegalAccessException.class, () -> x.setInt(new Point(1, null), 2));
    }

    static void sealedWithNoSubclasses() throws Exception {
        var bytes = new java.io.ByteArrayOutputStream();
        var out = new java.io.DataOutputStream(bytes);
        out.writeLong(0xCAFEBABE_0000_003DL);
        out.writeShort(6);
        for (String text : List.of("Closed", "java/lang/Object", "PermittedSubclasses")) {
            out.write(1);
            out.writeUTF(text);
        }
        out.write(new byte[] {7, 0, 1, 7, 0, 2});
        // Flags, the class and its superclass, no members, and one attribute that lists nothing.
        for (int value : new int[] {0x20, 4, 5, 0, 0, 0, 1, 3, 0, 2, 0}) out.writeShort(value);
        Class<?> closed = java.lang.invoke.MethodHandles.lookup().defineClass(bytes.toByteArray());
        Check.equal(new Class<?>[0], closed.getPermittedSubclasses());
    }

    static void signersAndDomains() throws Exception {
        Object[] signers = {"first"};
        class Signing extends ClassLoader {
            void sign(Class<?> type) {
                setSigners(type, signers);
            }
        }
        Check.same(null, Child.class.getSigners());
        new Signing().sign(Child.class);
        Child.class.getSigners()[0] = "changed in a copy";
        Check.equal(new Object[] {"first"}, Child.class.getSigners());
        Check.same(null, String.class.getProtectionDomain().getCodeSource());
        Check.equal("file", Check.class.getProtectionDomain().getCodeSource().getLocation().getProtocol());
    }

    public static void main(String[] arguments) throws Exception {
        kinds();
        members();
        annotations();
        nesting();
        recordsAndSealing();
        sealedWithNoSubclasses();
        signersAndDomains();
    }
}
