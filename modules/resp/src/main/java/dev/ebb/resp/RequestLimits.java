package dev.ebb.resp;

/**
 * The most that a request may declare.
 *
 * @param prefix starts the complaint about a length past the limit
 */
public record RequestLimits(int maxWords, long maxBulkBytes, String prefix) {
    public static final RequestLimits NONE = ofBulk(Integer.MAX_VALUE);
    public static final RequestLimits UNAUTHENTICATED = new RequestLimits(10, 16 * 1024, "unauthenticated");

    public static RequestLimits ofBulk(long maxBulkBytes) {
        return new RequestLimits(Integer.MAX_VALUE, maxBulkBytes, "invalid");
    }
}
