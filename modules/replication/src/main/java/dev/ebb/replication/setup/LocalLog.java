package dev.ebb.replication.setup;

/** What replication needs of this server's own append-only file. The file may be switched off. */
public interface LocalLog {
    /** The offset in this server's effect stream up to which the log is synced. It is negative without a whole log. */
    long syncedOffset();

    /** Starts the log again, because a full sync has replaced the data. */
    void restart();

    /** Records that a field of the snapshot header has changed, while the data has stayed. */
    void amendHeader(String field, String value);
}
