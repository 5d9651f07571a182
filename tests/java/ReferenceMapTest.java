// flags: -Xmx32m -Xmn4m
import java.lang.ref.WeakReference;

/** Frames keep exactly their live references through collections, in code that javac never emits. */
public class ReferenceMapTest {
    static final String NEW = " invokestatic ReferenceMapTest.make:()Ljava/lang/Object; ";
    static final String GC = " invokestatic ReferenceMapTest.collect:()V ";
    static final String USE = " invokestatic ReferenceMapTest.use:(Ljava/lang/Object;)V ";
    /** An even number, which would crash a collector that took it for an address. */
    static final String INT = " sipush #4096 ";

    static WeakReference<Object> last;
    static int uses;

    public static Object make() {
        Object made = new int[] {42};
        last = new WeakReference<>(made);
        return made;
    }

    public static void collect() {
        System.gc();
    }

    public static void use(Object object) {
        Check.same(last.get(), object);
        Check.equal(new int[] {42}, object);
        uses++;
    }

    static void run(int version, int expectedUses, String code) throws Throwable {
        uses = 0;
        Assembler.call(new Assembler(version).method("m", "()V", 6, 300, code).load(), "m");
        Check.equal(expectedUses, uses);
    }

    static void locals() throws Throwable {
        run(49, 1, NEW + "wide astore #299" + GC + "wide aload #299" + USE + "return");
        // Only the handler, or only the next turn of the loop, reads the local.
        run(49, 1, NEW + "astore_0 a:" + GC + "aconst_null athrow b: pop aload_0" + USE
                + "return catch a b b any");
        run(49, 2, NEW + "astore_0 iconst_2 istore_1 a: aload_0" + USE + GC
                + "iinc 1 255 iload_1 ifne a return");
        // The local is a reference on one path and an int on the other.
        run(49, 0, NEW + "astore_0 iconst_0 ifne a" + INT + "istore_0 a:" + GC + "return");
    }

    static void operands() throws Throwable {
        run(49, 1, NEW + INT + "swap" + GC + USE + "return");
        run(49, 2, "lconst_1" + NEW + "dup_x2" + GC + USE + "pop2" + USE + "return");
        run(49, 2, INT + NEW + INT + "dup2_x1" + GC + "pop" + USE + "pop2" + USE + "return");
        String branches = "iconst_0 ifeq a aconst_null goto b a: {|}" + INT + "b: {|top}";
        run(61, 0, branches + GC + "return");
        run(61, 0, "iconst_1 ifeq a" + INT + "goto b a: {|} aconst_null b: {|top}" + GC + "return");
        // Code that nothing reaches is not verified, and must not spoil what it jumps into.
        run(49, 1, NEW + "b:" + GC + USE + "return d: nop h: pop" + INT + "goto b catch d h h any");
    }

    static void subroutines() throws Throwable {
        // One local is an int for the first caller and a reference for the second.
        run(49, 1, INT + "istore_0 jsr s iload_0 pop" + NEW + "astore_0 jsr s aload_0" + USE
                + "return s: astore_1" + GC + "ret 1");
        // The return address stays on the stack, and the subroutine leaves a result there.
        run(49, 1, "jsr s" + GC + USE + "return s:" + GC + "astore_1" + NEW + "ret 1");
        // Two subroutines use one local in turn, and change the stack differently.
        run(49, 1, "jsr s" + GC + "pop jsr t" + GC + USE + "return s: astore_1" + INT
                + "ret 1 t: astore_1 jsr_w u" + NEW + "ret 1 u: wide astore #299" + GC + "wide ret #299");
        // The inner subroutine stores the outer one's return address, or returns from both.
        run(49, 1, "jsr s" + GC + USE + "return s: jsr t" + NEW + "ret 1 t: astore_2 astore_1 ret 2");
        run(49, 1, "jsr s" + GC + USE + "return s: astore_1 jsr t t: pop" + NEW + "ret 1");
        // A handler returns from the subroutine.
        run(49, 1, "jsr s" + GC + USE + "return s: astore_1 a: aconst_null athrow h: pop" + NEW
                + "ret 1 catch a h h any");
    }

    public static void main(String[] args) throws Throwable {
        locals();
        operands();
        subroutines();
        // A local that is never read again keeps nothing alive, though HotSpot's interpreter lets it.
        run(49, 0, NEW + "astore_0" + GC + "return");
        Check.same(null, last.get());
    }
}
