package dev.ebb.consensus.ratis;

/**
 * Measures how long the log's sync has made no progress while an entry waits for it. It samples: a stall counts from
 * the first call of {@link #observe} that sees it.
 */
final class DiskStall {
    private boolean isWaiting;
    private long syncedIndex;
    private long sinceMs;

    /** Takes the log's indexes of this moment, and gives the length of the stall so far. */
    synchronized long observe(long nowMs, long lastIndex, long nowSyncedIndex) {
        if (!isWaiting || nowSyncedIndex != syncedIndex) {
            sinceMs = nowMs;
        }
        syncedIndex = nowSyncedIndex;
        isWaiting = nowSyncedIndex < lastIndex;
        return isWaiting ? Math.max(0, nowMs - sinceMs) : 0;
    }
}
