package dev.ebb.resp;

/**
 * The most that a request may declare.
 *
 * @param prefix starts the complaint about a length past the limit
 */
public record RequestLimits(int maxWords, long maxBulkBytes, String prefix) {
    public static final RequestLimits NONE = new RequestLimits(Integer.MAX_VALUE, Integer.MAX_VALUE, "invalid");
    public static final RequestLimits UNAUTHENTICATED = new RequestLimits(10, 16 * 1024, "unauthenticated");

    /** A word takes far more of the heap than of the wire, so their number needs a limit of its own. */
    private static final int MAX_WORDS = 1 << 25;

    public static RequestLimits ofBulk(long maxBulkBytes) {
        return new RequestLimits(MAX_WORDS, maxBulkBytes, "invalid");
    }
}
