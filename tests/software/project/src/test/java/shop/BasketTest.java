package shop;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertThrows;

import org.junit.Test;

public class BasketTest {
    @Test
    public void addsPrices() {
        assertEquals(350, new Basket().add(100).add(250).total());
    }

    @Test
    public void refusesNegativePrices() {
        assertThrows(IllegalArgumentException.class, () -> new Basket().add(-1));
    }

    @Test
    public void runsOnTheChosenVm() {
        assertEquals(System.getenv("EXPECTED_VM"), System.getProperty("java.vm.name"));
    }
}
