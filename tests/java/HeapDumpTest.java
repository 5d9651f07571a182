// modes: default wide

import com.sun.management.HotSpotDiagnosticMXBean;
import java.io.IOException;
import java.io.InputStream;
import java.lang.management.ManagementFactory;
import java.lang.ref.Reference;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.zip.GZIPInputStream;

/** Reads back the heap's own dump, and finds its objects, values, roots and frames there. */
public class HeapDumpTest {
    static class Base {
        short small = -2;
    }

    static class Node extends Base {
        double real = 1.5;
        Node next;
    }

    static long[] numbers = new long[100_000]; // larger than the writer's buffer

    static class Dump {
        static final int[] SIZES = {0, 0, 8, 0, 1, 2, 4, 8, 1, 2, 4, 8};
        final Map<Long, String> names = new HashMap<>();
        final Map<String, Long> classes = new HashMap<>(), statics = new HashMap<>();
        final Map<Long, List<Long>> instances = new HashMap<>();
        final Map<Long, ByteBuffer> contents = new HashMap<>();
        final Set<Long> roots = new HashSet<>(), locals = new HashSet<>(), referenced = new HashSet<>();
        final Set<String> frames = new HashSet<>();

        Dump(byte[] bytes) {
            ByteBuffer file = ByteBuffer.wrap(bytes);
            Check.equal("JAVA PROFILE 1.0.2\0", text(take(file, 19)));
            Check.equal(8, file.getInt());
            file.getLong();
            int tag = 0;
            while (file.hasRemaining()) {
                tag = file.get();
                file.getInt();
                ByteBuffer record = take(file, file.getInt());
                if (tag == 0x01) names.put(record.getLong(), text(record));
                if (tag == 0x02) classes.put(names.get(record.getLong(16)), record.getLong(4));
                if (tag == 0x04) frames.add(names.get(record.getLong(8)) + " " + names.get(record.getLong(24)));
                while (tag == 0x1c && record.hasRemaining()) readHeapRecord(record);
            }
            Check.equal(0x2c, tag);
            referenced.addAll(roots);
            referenced.removeAll(contents.keySet());
            referenced.remove(0L);
            Check.equal(Set.of(), referenced);
        }

        static ByteBuffer take(ByteBuffer from, int length) {
            ByteBuffer part = from.slice(from.position(), length);
            from.position(from.position() + length);
            return part;
        }

        static String text(ByteBuffer bytes) {
            return new String(bytes.array(), bytes.arrayOffset() + bytes.position(), bytes.remaining());
        }

        void readHeapRecord(ByteBuffer in) {
            int tag = in.get() & 0xff;
            long id = in.getLong();
            if (tag < 0x20 || tag == 0xff) {
                roots.add(id);
                if (tag == 0x03) locals.add(id);
                if (tag <= 0x03 || tag == 0x08) in.getLong();
                return;
            }
            in.getInt();
            ByteBuffer body = switch (tag) {
                case 0x20 -> readClass(in);
                case 0x21 -> {
                    instances.computeIfAbsent(in.getLong(), unused -> new ArrayList<>()).add(id);
                    yield take(in, in.getInt());
                }
                case 0x22 -> {
                    for (int left = in.getInt() + 1; left > 0; left--) referenced.add(in.getLong());
                    yield in;
                }
                case 0x23 -> take(in, in.getInt() * SIZES[in.get()]);
                default -> throw new AssertionError("heap record " + tag);
            };
            Check.same(null, contents.put(id, body));
        }

        ByteBuffer readClass(ByteBuffer in) {
            for (int i = 0; i < 6; i++) referenced.add(in.getLong());
            in.getInt();
            Check.equal(0, in.getShort());
            for (int left = in.getShort(); left > 0; left--) {
                String name = names.get(in.getLong());
                int type = in.get();
                ByteBuffer value = take(in, SIZES[type]);
                if (type == 2) statics.put(name, value.getLong(0));
                if (type == 2) referenced.add(value.getLong(0));
            }
            return take(in, in.getShort() * 9);
        }
    }

    static void check(Dump dump) {
        List<Long> nodes = dump.instances.get(dump.classes.get("HeapDumpTest$Node"));
        Check.equal(2, nodes.size());
        long first = nodes.get(dump.locals.contains(nodes.get(0)) ? 0 : 1);
        Check.that(dump.locals.contains(first), "a local variable's root");
        ByteBuffer fields = dump.contents.get(first);
        Check.equal(1.5, fields.getDouble());
        Check.equal(nodes.get(0) + nodes.get(1) - first, fields.getLong());
        Check.equal(-2, fields.getShort());

        long[] dumped = new long[numbers.length];
        dump.contents.get(dump.statics.get("numbers")).asLongBuffer().get(dumped);
        Check.equal(numbers, dumped);
        Check.that(dump.frames.contains("main HeapDumpTest.java"), "main's frame");
        Check.that(dump.roots.contains(dump.classes.get("java/lang/String")), "a boot class's root");
    }

    public static void main(String[] arguments) throws Exception {
        Arrays.setAll(numbers, i -> i * 0x0102030405L);
        Node node = new Node();
        node.next = new Node();
        Path path = Path.of("my heap.hprof");
        var bean = ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class);
        bean.dumpHeap(path.toString(), true);
        Check.matches("File exists", Check.thrown(IOException.class, () -> bean.dumpHeap(path.toString(), true)).getMessage());
        Check.matches("No such file", Check.thrown(IOException.class, () -> bean.dumpHeap("absent/a.hprof", true)).getMessage());
        Files.writeString(Path.of("packed.gz"), "an older file");
        Child.run(Map.of(), "jcmd", "" + ProcessHandle.current().pid(), "GC.heap_dump", "-gz=1", "-overwrite", "packed.gz")
                .exits(0).prints("^Heap dump file created");
        Reference.reachabilityFence(node);

        for (Path file : List.of(path, Path.of("packed.gz")))
            Check.equal("rw-------", PosixFilePermissions.toString(Files.getPosixFilePermissions(file)));
        check(new Dump(Files.readAllBytes(path)));
        try (InputStream packed = new GZIPInputStream(Files.newInputStream(Path.of("packed.gz")))) {
            check(new Dump(packed.readAllBytes()));
        }
    }
}
