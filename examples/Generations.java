import java.util.ArrayList;
import java.util.List;

/**
 * Most objects die young. This program allocates about 200 MB and keeps one block in fifty, so each
 * young collection in its log frees nearly all of Eden, while the survivors slowly fill the heap.
 */
public class Generations {
    static byte[] latest;

    public static void main(String[] arguments) {
        System.out.println("Running on " + System.getProperty("java.vm.name"));
        List<byte[]> kept = new ArrayList<>();
        for (int i = 0; i < 200_000; i++) {
            latest = new byte[1024];
            if (i % 50 == 0) kept.add(latest);
        }
        System.out.println("Dropping the " + kept.size() + " blocks that were kept");
        kept.clear();
        System.gc();
    }
}
