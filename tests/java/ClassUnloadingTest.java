// javac: --add-exports java.base/jdk.internal.org.objectweb.asm=ALL-UNNAMED
// flags: --add-exports=java.base/jdk.internal.org.objectweb.asm=ALL-UNNAMED
// flags: -XX:MaxMetaspaceSize=12m -XX:MetaspaceSize=8m -Xlog:class+unload
// stress: 20000
// expect: unloading class Doomed 0x
import java.lang.invoke.MethodHandles;
import java.lang.ref.Reference;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;
import jdk.internal.org.objectweb.asm.Opcodes;

/** What keeps a class alive, and that Metaspace is given back when nothing does. */
public class ClassUnloadingTest implements Opcodes {
    static Object holder;

    static Class<?> doomed() {
        return new ClassMaker.Loader().define("Doomed", new ClassMaker("Doomed").bytes());
    }

    static Class<?> hidden(MethodHandles.Lookup.ClassOption... options) {
        try {
            return MethodHandles.lookup().defineHiddenClass(new ClassMaker("Hidden").bytes(), true, options).lookupClass();
        } catch (IllegalAccessException impossible) {
            throw new AssertionError(impossible);
        }
    }

    static Object instantiate(Class<?> made) {
        try {
            return made.getConstructor().newInstance();
        } catch (ReflectiveOperationException impossible) {
            throw new AssertionError(impossible);
        }
    }

    static Reference<?> hold(Supplier<Class<?>> maker, Function<Class<?>, Object> keeper) {
        Class<?> made = maker.get();
        holder = keeper.apply(made);
        return new WeakReference<>(made);
    }

    static boolean survives(Reference<?> reference) {
        System.gc();
        return !reference.refersTo(null);
    }

    static void keptOnlyBy(Supplier<Class<?>> maker, Function<Class<?>, Object> keeper) {
        Reference<?> made = hold(maker, keeper);
        Check.that(survives(made), "the class is kept");
        holder = null;
        Check.that(!survives(made), "the class is unloaded");
    }

    /** A loader that has no field leading to the class, but has loaded it. */
    static Object initiatingLoader(Class<?> made) {
        Class<?>[] answer = {made};
        ClassLoader loader = new ClassLoader(null) {
            @Override
            protected Class<?> findClass(String name) {
                return answer[0];
            }
        };
        try {
            Class.forName(made.getName(), false, loader);
        } catch (ClassNotFoundException impossible) {
            throw new AssertionError(impossible);
        }
        answer[0] = null;
        return loader;
    }

    static void metaspaceIsReusedAndLimited() {
        ClassMaker made = new ClassMaker("Bulky");
        for (int i = 0; i < 1000; i++) made.method(ACC_NATIVE, "method" + i, "()V", null);
        byte[] bytes = made.bytes();
        for (int i = 0; i < 400; i++) new ClassMaker.Loader().define("Bulky", bytes);

        List<Class<?>> kept = new ArrayList<>();
        Throwable error = Check.thrown(OutOfMemoryError.class, () -> {
            for (int i = 0; i < 400; i++) kept.add(new ClassMaker.Loader().define("Bulky", bytes));
        });
        int count = kept.size();
        kept.clear();
        Check.equal("Metaspace", error.getMessage());
        Check.that(count > 10, "room for some classes");
        Check.equal("Bulky", new ClassMaker.Loader().define("Bulky", bytes).getName());
    }

    public static void main(String[] arguments) {
        keptOnlyBy(ClassUnloadingTest::doomed, made -> made);
        keptOnlyBy(ClassUnloadingTest::doomed, Class::getClassLoader);
        keptOnlyBy(ClassUnloadingTest::doomed, ClassUnloadingTest::instantiate);
        keptOnlyBy(ClassUnloadingTest::doomed, made -> java.lang.reflect.Array.newInstance(made, 0, 0));
        keptOnlyBy(ClassUnloadingTest::doomed, ClassUnloadingTest::initiatingLoader);
        keptOnlyBy(ClassUnloadingTest::hidden, made -> made);
        keptOnlyBy(ClassUnloadingTest::hidden, ClassUnloadingTest::instantiate);
        Check.that(survives(hold(() -> hidden(MethodHandles.Lookup.ClassOption.STRONG), made -> null)),
                "a strong hidden class lives as long as its loader");
        metaspaceIsReusedAndLimited();
    }
}
