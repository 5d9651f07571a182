package shop;

import java.util.ArrayList;
import java.util.List;

public final class Basket {
    private final List<Integer> prices = new ArrayList<>();

    public Basket add(int cents) {
        if (cents < 0) throw new IllegalArgumentException("negative price: " + cents);
        prices.add(cents);
        return this;
    }

    public int total() {
        return prices.stream().mapToInt(Integer::intValue).sum();
    }

    /** No test calls it, which a coverage report must show. */
    public void clear() {
        prices.clear();
    }
}
