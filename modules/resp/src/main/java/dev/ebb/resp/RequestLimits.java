package dev.ebb.resp;

/**
 * The most that a request may declare.
 *
 * @param prefix starts the complaint about a length past the limit
 */
public record RequestLimits(int maxWords, long maxBulkBytes, String prefix) {
    public static final RequestLimits NONE = new RequestLimits(Integer.MAX_VALUE, Integer.MAX_VALUE, "invalid");
    public static final RequestLimits UNAUTHENTICATED = new RequestLimits(10, 16 * 1024, "unauthenticated");

    /** Each word needs a view on the Java heap, and its handler may need more, so their number has a limit too. */
    private static final int MAX_WORDS =
            (int) Math.min(1 << 25, Runtime.getRuntime().maxMemory() / 100);

    public static RequestLimits ofBulk(long maxBulkBytes) {
        return new RequestLimits(MAX_WORDS, maxBulkBytes, "invalid");
    }
}
