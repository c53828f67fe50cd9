package dev.ebb.base.buffers;

/** What a buffer is for. INFO shows the bytes of each purpose. */
public enum Purpose {
    REQUESTS(true),
    REPLIES(true),
    EFFECTS(false),
    AOF(false),
    REPLICATION(true),
    SNAPSHOT(false);

    private final boolean refusable;

    Purpose(boolean refusable) {
        this.refusable = refusable;
    }

    /**
     * Whether the account's limit may refuse it a chunk, which costs a connection at most. The others record changes
     * that have already been made, so they are bounded earlier: by refusing or delaying the write.
     */
    boolean isRefusable() {
        return refusable;
    }
}
