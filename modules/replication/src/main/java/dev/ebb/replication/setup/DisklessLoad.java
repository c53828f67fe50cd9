package dev.ebb.replication.setup;

/** The values of {@code repl-diskless-load}: when a replica may load a snapshot that has yet to arrive whole. */
public enum DisklessLoad {
    DISABLED,
    ON_EMPTY_DB,
    /**
     * In Redis this keeps the old data until the load has succeeded. Ebb holds only one data set, so it acts as
     * {@link #ON_EMPTY_DB}.
     */
    SWAPDB,
    FLUSHDB,
    /** Valkey's name for {@link #FLUSHDB}. */
    FLUSH_BEFORE_LOAD;

    public boolean startsEarly(boolean isEmpty) {
        return switch (this) {
            case DISABLED -> false;
            case ON_EMPTY_DB, SWAPDB -> isEmpty;
            case FLUSHDB, FLUSH_BEFORE_LOAD -> true;
        };
    }
}
