/** System.arraycopy overlaps, checks elements, and says what was wrong. */
public class ArrayCopyTest {
    static void fails(Class<? extends Throwable> error, String message, Object from, int fromIndex,
            Object to, int toIndex, int count) {
        Check.equal("arraycopy: " + message,
                Check.thrown(error, () -> System.arraycopy(from, fromIndex, to, toIndex, count)).getMessage());
    }

    public static void main(String[] args) {
        long[] numbers = {1, 2, 3, 4};
        System.arraycopy(numbers, 0, numbers, 1, 3);
        Check.equal(new long[] {1, 1, 2, 3}, numbers);
        String[] words = {"a", "b", "c"};
        System.arraycopy(words, 1, words, 0, 2);
        Check.equal(new String[] {"b", "c", "c"}, words);

        var store = ArrayStoreException.class;
        fails(store, "element type mismatch: can not cast one of the elements of java.lang.Object[] to "
                + "the type of the destination array, java.lang.String",
                new Object[] {"x", 1, "z"}, 0, words, 0, 3);
        Check.equal(new String[] {"x", "c", "c"}, words);
        fails(store, "type mismatch: can not copy long[] into object array[]", numbers, 0, words, 0, 0);
        fails(store, "source type java.lang.String is not an array", "", 0, words, 0, 0);
        fails(store, "destination type java.lang.String is not an array", words, 0, "", 0, 0);

        var bounds = ArrayIndexOutOfBoundsException.class;
        fails(bounds, "source index -1 out of bounds for long[4]", numbers, -1, numbers, 0, 1);
        fails(bounds, "length -1 is negative", numbers, 0, numbers, 0, -1);
        fails(bounds, "last destination index 4 out of bounds for object array[3]", words, 0, words, 2, 2);
        fails(bounds, "last source index 2147483649 out of bounds for long[4]",
                numbers, 2, numbers, 0, Integer.MAX_VALUE);
        Check.thrown(NullPointerException.class, () -> System.arraycopy(null, 0, words, 0, 0));
    }
}
