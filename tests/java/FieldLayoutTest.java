// javac: --add-exports java.base/jdk.internal.misc=ALL-UNNAMED
// flags: --add-exports=java.base/jdk.internal.misc=ALL-UNNAMED
// modes: default wide
import java.lang.reflect.Field;
import java.util.BitSet;
import jdk.internal.misc.Unsafe;

/** Fields are aligned and packed, and a subclass fills the gaps that its superclass left. */
public class FieldLayoutTest {
    static class Base {
        byte a;
        long b;
    }

    static class Middle extends Base {
        short c;
        Object d;
    }

    static class Leaf extends Middle {
        boolean e;
        int f;
        double g;
    }

    public static void main(String[] arguments) throws Exception {
        Unsafe unsafe = Unsafe.getUnsafe();
        BitSet used = new BitSet();
        for (Class<?> each = Leaf.class; each != null; each = each.getSuperclass()) {
            for (Field field : each.getDeclaredFields()) {
                int offset = (int) unsafe.objectFieldOffset(field);
                int size = unsafe.arrayIndexScale(field.getType().arrayType());
                Check.equal(0, offset % size);
                Check.that(used.get(offset, offset + size).isEmpty(), field + " overlaps no other");
                used.set(offset, offset + size);
            }
        }
        Check.equal(8, used.nextSetBit(0));
        Check.equal(24 + Unsafe.ARRAY_OBJECT_INDEX_SCALE, used.cardinality());
        Check.equal(used.length() - 8, used.cardinality());
    }
}
