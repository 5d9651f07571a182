// modes: default
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.invoke.VarHandle;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.IntUnaryOperator;
import java.util.regex.Pattern;

/** Shows that each optimization fires, by counting nodes in the last graph that -XX:+PrintIR prints for a method. */
public final class OptimizationTest {
    /** `node` is a pattern for the start of a node. With `needs` turned off, the count must be different. */
    @Retention(RetentionPolicy.RUNTIME)
    @interface Graph {
        String node();
        int count() default 0;
        boolean inLoops() default false;
        String needs() default "";
    }

    record Point(int x, int y) {
        Point plus(Point other) { return new Point(x + other.x, y + other.y); }
    }

    static final class Counter {
        int total;

        synchronized void add(int amount) { total += amount; }
        synchronized void addTwice(int amount) { add(amount); add(amount); }
    }

    static final class Link {
        Link next;
        int value;
    }

    interface Sized {
        int size();
    }

    static class Small implements Sized {
        @Override public int size() { return 2; }
    }

    static class Base {
        int size() { return 1; }
    }

    static final class Subject {
        static final int[] INTS = new int[40];
        static final List<Integer> LIST = new ArrayList<>(List.of(1, 2, 3));
        static final MethodHandle MAX;
        static final VarHandle TOTAL;
        static int[] ints = INTS;
        static Counter counter = new Counter();
        static Base base = new Base();
        static Sized[] sized = {new Small(), new Small() {}, new Small() {}, new Small() {}};
        static IntUnaryOperator[] operators = {x -> x + 1, x -> x * 3};
        static Object object = "text", escaped;
        static String text = "text";

        static {
            try {
                MAX = MethodHandles.lookup().findStatic(Math.class, "max", MethodType.methodType(int.class, int.class, int.class));
                TOTAL = MethodHandles.lookup().findVarHandle(Counter.class, "total", int.class);
            } catch (ReflectiveOperationException e) {
                throw new AssertionError(e);
            }
        }

        @Graph(node = "ADD|SUB|MUL|LOAD")
        static int foldsConstants(int n) { return n + INTS.length * 2 - 80; }

        static final class Table {
            static final int SIZE = Integer.parseInt("5");

            static {
                for (int n = 0; n < 1500; n++) foldsOnceInitialized(n);
            }
        }

        @Graph(node = "LOAD|CALL")
        static int foldsOnceInitialized(int n) { return n + Table.SIZE; }

        @Graph(node = "DIV|REM")
        static int multipliesToDivide(int n) { return n / 7 + n % 10 + (int) ((long) n * n / 1000); }

        @Graph(node = "MUL", count = 1)
        static int numbersValues(int n) { return n * n + (n % 2 == 0 ? n * n >> 1 : 0); }

        @Graph(node = "LOAD i32", count = 1)
        static int forwardsStores(int n) {
            Counter shared = counter;
            shared.total += n;
            return shared.total + shared.total;
        }

        @Graph(node = "TYPE_ID", count = 1)
        static int remembersTypes(int n) {
            Object value = object;
            return value instanceof String ? ((String) value).length() : n;
        }

        @Graph(node = "CALL")
        static int dropsColdPaths(int n) { return n < 0 ? String.valueOf(n).length() : n; }

        @Graph(node = "CALL|TYPE_ID", needs = "Inline")
        static int inlinesByHierarchy(int n) { return base.size(); }

        @Graph(node = "CALL", needs = "Inline")
        static int inlinesTwoReceivers(int n) { return operators[n & 1].applyAsInt(n); }

        @Graph(node = "CALL|LOAD", needs = "Inline")
        static int inlinesMethodHandles(int n) throws Throwable { return (int) MAX.invokeExact(n, 5); }

        @Graph(node = "CALL", needs = "Inline")
        static int inlinesVarHandles(int n) { return (int) TOTAL.getAndAdd(counter, n); }

        @Graph(node = "CALL_LEAF kernel_equal", count = 1)
        static int comparesStringsByWords(int n) { return new String(text).equals(object) ? n : 0; }

        @Graph(node = "LOAD ref", inLoops = true)
        static int hoistsLoads(int n) {
            int sum = 0;
            for (int i = 0; i < 20; i++) sum += ints[i] + counter.total;
            return sum;
        }

        @Graph(node = "GUARD", inLoops = true, needs = "RangeCheckElimination")
        static int provesRanges(int n) {
            int[] array = ints;
            for (int i = array.length - 1; i > 0; i--) n += array[i] - array[i - 1];
            return n;
        }

        @Graph(node = "GUARD", inLoops = true, needs = "UseLoopPredicate")
        static int predicatesRanges(int n) {
            for (int i = n & 3, offset = n & 4; i < 30; i += 2) ints[i + offset] = i;
            return n;
        }

        @Graph(node = "GUARD", inLoops = true, needs = "RangeCheckElimination")
        static int predicatesScaledRanges(int n) {
            for (int i = 0, limit = (n & 7) + 3; i < limit; i++) n += ints[3 * i + 1];
            return n;
        }

        @Graph(node = "MUL", count = 5)
        static int unrolls(int n) {
            for (int element : ints) n = n * 33 + element;
            return n;
        }

        @Graph(node = "POLL")
        static int removesEmptyLoops(int n) {
            long count = 0;
            for (int i = 0; i < 9; i++)
                for (int j = n & 15; j > 0; j--) count += 3;
            return (int) count;
        }

        @Graph(node = "VECTOR_LOOP", count = 2, needs = "UseSuperWord")
        static int vectorizes(int n) {
            int[] array = ints;
            for (int i = 0; i < array.length; i++) array[i] = array[i] * 3 + n;
            for (int element : array) n += element >>> 7;
            return n;
        }

        @Graph(node = "NEW", inLoops = true, needs = "DoEscapeAnalysis")
        static int sinksAllocations(int n) {
            for (int i = 0; i < 20; i++) {
                Point point = new Point(i, n);
                if (point.x() * 7 > n % 300) {
                    escaped = point;
                    break;
                }
            }
            return n;
        }

        @Graph(node = "NEW", needs = "DoEscapeAnalysis")
        static int replacesObjects(int n) {
            int[] pair = {n, 2};
            Point point = new Point(pair[0], pair[1]).plus(new Point(1, n));
            if (n < 0) escaped = point;
            return Optional.of(point).map(p -> p.plus(point)).orElseThrow().x();
        }

        @Graph(node = "NEW", needs = "EliminateAllocations")
        static int replacesMergedObjects(int n) {
            Point sum = n % 3 == 0 ? new Point(1, n) : new Point(n, 2);
            for (int i = 0; i < 9; i++)
                if ((n >> i & 1) != 0) sum = sum.plus(new Point(i, sum.x()));
            return sum.y();
        }

        @Graph(node = "NEW", needs = "EliminateAllocations")
        static int replacesBoxes(int n) {
            Integer box = n % 300;
            return box + 1;
        }

        @Graph(node = "NEW", needs = "EliminateAllocations")
        static int replacesCycles(int n) {
            Link first = new Link(), second = new Link();
            first.next = second;
            second.next = first;
            second.value = n;
            if (n < 0) escaped = first;
            return first.next.next.next.value;
        }

        @Graph(node = "STORE i32", count = 1)
        static int dropsDeadStores(int n) {
            Link link = new Link();
            link.value = 0;
            escaped = link;
            Counter shared = counter;
            shared.total = n;
            shared.total = n + 1;
            return n;
        }

        @Graph(node = "CALL", needs = "Inline")
        static int inlinesOnlyImplementor(int n) { return sized[n & 3].size(); }

        @Graph(node = "CALL_LEAF (sin|atan2)", count = 2)
        static int callsMathDirectly(int n) { return (int) (Math.sin(n) * Math.atan2(n, 3)); }

        @Graph(node = "VECTOR_LOOP", count = 1)
        static int peelsAfterAnEmptyRun(int n) {
            int[] array = n % 100 == 0 ? null : ints;
            int limit = n % 100 == 0 ? 0 : 40, sum = 0;
            for (int i = 0; i < limit; i++) sum += array[i];
            return sum;
        }

        @Graph(node = "BRANCH")
        static int selects(int n) { return (n & 4) == 0 ? n + 1 : n << 2; }

        @Graph(node = "NEW", needs = "EliminateAllocations")
        static int replacesIterators(int n) {
            for (int element : LIST) n += element;
            return n;
        }

        @Graph(node = "MONITOR|NEW", needs = "EliminateLocks")
        static int elidesLocalLocks(int n) {
            Counter local = new Counter();
            for (int i = 0; i < 4; i++) local.add(n ^ i);
            return local.total;
        }

        @Graph(node = "MONITOR_ENTER", count = 1, needs = "EliminateLocks")
        static int mergesLocks(int n) {
            Counter shared = counter;
            shared.addTwice(n);
            shared.add(n);
            return n;
        }

        @Graph(node = "STORE ref\\S+ no_barrier", count = 1)
        static int skipsBarriers(int n) {
            escaped = new Object[] {object};
            return n;
        }

        public static void main(String[] arguments) throws ReflectiveOperationException {
            for (Method method : Subject.class.getDeclaredMethods())
                for (int n = 0; method.isAnnotationPresent(Graph.class) && n < 1500; n++) method.invoke(null, n);
        }
    }

    private static String printGraphs(String flag) throws Exception {
        return Child.java("-Xbatch", "-XX:+PrintIR", "-XX:+PrintEscapeAnalysis", "-XX:+VerifyIR", "-XX:-UseOnStackReplacement", flag,
                "-XX:CompileCommand=compileonly,OptimizationTest$Subject::*", Subject.class.getName()).exits(0).output();
    }

    private static int count(String output, Method method, Graph expected) {
        int start = output.lastIndexOf("." + method.getName() + "(int) after ");
        Check.that(start >= 0, method.getName() + " is compiled");
        Pattern node = Pattern.compile("^    (v\\d+ \\w+ = )?(" + expected.node() + ")");
        int count = 0;
        boolean inLoop = false;
        for (String line : output.substring(start, output.indexOf("\n\n", start)).split("\n")) {
            if (line.startsWith("  b")) inLoop = line.contains("loop");
            if ((inLoop || !expected.inLoops()) && node.matcher(line).find()) count++;
        }
        return count;
    }

    public static void main(String[] arguments) throws Exception {
        String optimized = printGraphs("-XX:+Inline");
        Check.matches("Point at \\S+::replacesObjects line \\d+: NoEscape", optimized);
        Check.matches("::sinksAllocations line \\d+: a copy escapes on a rare path: stored at \\S+ line \\d+", optimized);
        Check.matches("::skipsBarriers line (\\d+): GlobalEscape: stored at \\S+::skipsBarriers line \\1", optimized);
        Map<String, String> without = new HashMap<>();
        for (Method method : Subject.class.getDeclaredMethods()) {
            Graph expected = method.getAnnotation(Graph.class);
            if (expected == null) continue;
            int count = count(optimized, method, expected);
            Check.that(count == expected.count(), method.getName() + " has " + expected + ", not " + count);
            String flag = expected.needs();
            if (flag.isEmpty()) continue;
            if (!without.containsKey(flag)) without.put(flag, printGraphs("-XX:-" + flag));
            Check.that(count(without.get(flag), method, expected) != count, method.getName() + " depends on " + flag);
        }
    }
}
