import java.lang.ref.PhantomReference;
import java.lang.ref.Reference;
import java.lang.ref.ReferenceQueue;
import java.lang.ref.SoftReference;
import java.lang.ref.WeakReference;

/** When each kind of reference lets go. Run it with a heap of less than 1 GB. */
public class References {
    static class Finalized {
        @Override
        @SuppressWarnings("deprecation")
        protected void finalize() {
            System.out.println("finalize() ran");
        }
    }

    static final Reference<Object> SOFT = new SoftReference<>(new Object());
    static final Reference<Object> WEAK = new WeakReference<>(new Object());
    static final Reference<Object> PHANTOM = new PhantomReference<>(new Finalized(), new ReferenceQueue<>());

    static String state(Reference<Object> reference) {
        return reference.refersTo(null) ? "cleared" : "kept";
    }

    static void show(String moment) {
        System.out.println(moment + ": soft " + state(SOFT) + ", weak " + state(WEAK) + ", phantom " + state(PHANTOM));
    }

    public static void main(String[] arguments) {
        System.gc();
        System.runFinalization();
        show("one collection");
        System.gc();
        show("two collections");
        try {
            System.out.println(new byte[1 << 30].length + " bytes fitted");
        } catch (OutOfMemoryError expected) {
            show("out of memory");
        }
    }
}
