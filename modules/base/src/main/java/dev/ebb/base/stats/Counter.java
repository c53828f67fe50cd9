package dev.ebb.base.stats;

/** A count that only grows, until CONFIG RESETSTAT. */
public final class Counter {
    private long count;

    public void increment() {
        count++;
    }

    public void add(long amount) {
        count += amount;
    }

    public long get() {
        return count;
    }

    void reset() {
        count = 0;
    }
}
