import com.sun.jna.Callback;
import com.sun.jna.Library;
import com.sun.jna.Memory;
import com.sun.jna.Native;
import com.sun.jna.Pointer;
import com.sun.jna.ptr.LongByReference;
import com.sun.jna.ptr.PointerByReference;
import java.util.Arrays;

/** Calls libc through a proxy and directly, and is called back, also on a thread that C started. */
public class Jna {
    public interface Comparison extends Callback {
        int invoke(Pointer left, Pointer right);
    }

    public interface ThreadBody extends Callback {
        Pointer invoke(Pointer argument);
    }

    public interface Libc extends Library {
        int snprintf(byte[] buffer, long size, String format, Object... values);

        void qsort(Pointer items, long count, long size, Comparison comparison);

        int pthread_create(LongByReference thread, Pointer attributes, ThreadBody body, Pointer argument);

        int pthread_join(long thread, PointerByReference result);
    }

    static native long strlen(String text);

    static final ThreadBody INCREMENT = argument -> new Pointer(Pointer.nativeValue(argument) + 1);

    public static void main(String[] arguments) {
        Libc libc = Native.load("c", Libc.class);
        Native.register("c");
        byte[] buffer = new byte[32];
        libc.snprintf(buffer, buffer.length, "%d %.1f %s", 7, 2.5, "text");
        Memory items = new Memory(4 * 4);
        items.write(0, new int[] {3, 1, 4, 2}, 0, 4);
        libc.qsort(items, 4, 4, (left, right) -> left.getInt(0) - right.getInt(0));
        LongByReference thread = new LongByReference();
        PointerByReference result = new PointerByReference();
        libc.pthread_create(thread, null, INCREMENT, new Pointer(41));
        libc.pthread_join(thread.getValue(), result);
        System.out.println(Native.toString(buffer) + " " + Arrays.toString(items.getIntArray(0, 4)) + " "
                + strlen("four") + " " + Pointer.nativeValue(result.getValue()));
    }
}
