package dev.ebb.base.bytes;

/**
 * Loads bytes only to bring them into the processor's cache. Java has no prefetch, but the misses of independent loads
 * overlap just as well, as many as fit the processor's window. So the addresses are worked out and checked first, and
 * then read in a loop that does nothing else.
 */
public final class CacheWarmer {
    private static final int MAX_ADDRESSES = 128;

    private final long[] addresses = new long[MAX_ADDRESSES];
    private int count;

    /** Keeps the JIT from dropping the loads. */
    @SuppressWarnings("UnusedVariable")
    private long sum;

    /** {@link #warm} has to follow before the buffer can be freed. */
    public void add(OffHeap buffer, int at) {
        if (count == MAX_ADDRESSES) {
            warm();
        }
        addresses[count++] = buffer.addressOf(at);
    }

    public void warm() {
        int loads = count;
        count = 0;
        sum = OffHeap.sumOfBytesAt(addresses, loads);
    }

    /** Forgets what was added before a failure. */
    public void clear() {
        count = 0;
    }
}
