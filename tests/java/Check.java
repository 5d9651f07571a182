import java.util.Arrays;
import java.util.Objects;
import java.util.regex.Pattern;

/** Assertions for the end-to-end tests. */
final class Check {
    interface Action {
        void run() throws Throwable;
    }

    private Check() {}

    static void that(boolean condition, String expectation) {
        if (!condition) throw new AssertionError("expected: " + expectation);
    }

    static void equal(long expected, long actual) {
        if (expected != actual) throw mismatch(expected, actual);
    }

    /** Tells 0.0 from -0.0, and takes NaN to equal NaN. */
    static void equal(double expected, double actual) {
        if (Double.compare(expected, actual) != 0) throw mismatch(expected, actual);
    }

    /** Compares arrays by their elements. */
    static void equal(Object expected, Object actual) {
        if (!Objects.deepEquals(expected, actual)) throw mismatch(expected, actual);
    }

    static void same(Object expected, Object actual) {
        if (expected != actual) throw mismatch(expected, actual);
    }

    /** Looks for the pattern anywhere in the text; ^ and $ match at each line. */
    static void matches(String pattern, String text) {
        if (!Pattern.compile(pattern, Pattern.MULTILINE).matcher(text).find())
            throw new AssertionError("expected a match for " + pattern + " in:\n" + text);
    }

    /** Returns what the action throws, which must be of exactly that class. */
    static <T extends Throwable> T thrown(Class<T> expected, Action action) {
        try {
            action.run();
        } catch (Throwable actual) {
            if (actual.getClass() == expected) return expected.cast(actual);
            throw new AssertionError("expected " + expected.getName() + ", got " + actual, actual);
        }
        throw new AssertionError("expected " + expected.getName() + ", but nothing was thrown");
    }

    private static AssertionError mismatch(Object expected, Object actual) {
        return new AssertionError("expected " + Arrays.deepToString(new Object[] {expected})
                + ", got " + Arrays.deepToString(new Object[] {actual}));
    }
}
