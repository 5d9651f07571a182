/** The messages of NullPointerExceptions, with and without the names of locals. */
public class NullMessageTest {
    interface Shape {
        void draw(Object a, String[] b, StringBuilder c, long d, java.util.List<?> e);
    }

    static NullMessageTest shared;
    NullMessageTest next;
    long value;
    int[] numbers = {0};
    Object[][] grid = new Object[300][];

    static NullMessageTest none(int unused) {
        return null;
    }

    static void says(String expected, Check.Action action) {
        Check.equal(expected, Check.thrown(NullPointerException.class, action).getMessage());
    }

    static void says(String action, String culprit, Check.Action failing) {
        says("Cannot " + action + " because \"" + culprit + "\" is null", failing);
    }

    static void actions(int[] ints, byte[] bytes, double[] doubles, Shape shape, Error error) {
        says("load from int array", "ints", () -> ints[0]++);
        says("store to byte/boolean array", "bytes", () -> bytes[0] = 1);
        says("store to double array", "doubles", () -> doubles[0] = 1);
        says("read the array length", "ints", () -> Check.equal(0, ints.length));
        says("throw exception", "error", () -> { throw error; });
        says("enter synchronized block", "shape", () -> { synchronized (shape) {} });
        says("assign field \"value\"", "NullMessageTest.shared", () -> shared.value = 1);
        says("invoke \"NullMessageTest$Shape.draw(Object, String[], StringBuilder, long, "
                + "java.util.List)\"", "shape", () -> shape.draw(1, null, null, 2, null));
    }

    void causes(boolean flag) {
        String read = "read field \"value\"", hash = "invoke \"Object.hashCode()\"";
        says(read, "this.next", () -> next.value++);
        says(read, "null", () -> ((NullMessageTest) null).value++);
        says("load from object array", "this.grid[299]", () -> grid[299][0].hashCode());
        grid[0] = new Object[2];
        says(hash, "this.grid[this.numbers[0]][1]", () -> grid[numbers[0]][1].hashCode());
        says(hash, "this.grid[0][...]", () -> grid[0][numbers[0] + 1].hashCode());
        says(hash, "<array>[0]", () -> (new Object[1])[0].hashCode());
        says("Cannot " + read + " because the return value of \"NullMessageTest.none(int)\" is null",
                () -> none(1).value++);
        says("Cannot " + read, () -> (flag ? next : shared).value++);
        next = this;
        says(hash, "next.next.grid[0][0]", () -> next.next.next.next.grid[0][0].hashCode());
        says(null, () -> { throw new NullPointerException(); });
        says(null, () -> System.arraycopy(null, 0, null, 0, 0));
    }

    static void unnamedLocal(String culprit, String code) throws Exception {
        Class<?> built = new Assembler(49).method("m", "(J[I)V", 2, 400, code + " arraylength return").load();
        says("read the array length", culprit, () -> Assembler.call(built, "m", 0L, null));
    }

    public static void main(String[] args) throws Exception {
        actions(null, null, null, null, null);
        new NullMessageTest().causes(true);
        unnamedLocal("<parameter2>", "aload_2");
        unnamedLocal("<local2>", "aload_2 astore_2 iconst_0 ifeq a a: aload_2");
        unnamedLocal("<local300>", "aload_2 wide astore #300 wide aload #300");
    }
}
