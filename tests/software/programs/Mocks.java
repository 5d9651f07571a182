import static org.mockito.Mockito.mock;
import static org.mockito.Mockito.verify;
import static org.mockito.Mockito.when;

import java.util.StringJoiner;
import shop.Basket;

/** Mocks final classes, one of them already compiled and the other the JDK's. */
public class Mocks {
    static long sum(Basket basket) {
        long sum = 0;
        for (int i = 0; i < 20_000; i++) sum += basket.total();
        return sum;
    }

    public static void main(String[] arguments) {
        Basket real = new Basket().add(3);
        long before = sum(real);
        Basket mocked = mock(Basket.class);
        when(mocked.total()).thenReturn(7);
        mocked.add(5);
        verify(mocked).add(5);
        StringJoiner joiner = mock(StringJoiner.class);
        when(joiner.length()).thenReturn(42);
        System.out.println(before + " " + sum(real) + " " + mocked.total() + " " + joiner.length());
    }
}
