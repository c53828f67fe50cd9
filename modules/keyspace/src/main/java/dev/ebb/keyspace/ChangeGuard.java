package dev.ebb.keyspace;

/** What the keyspace asks of a running snapshot before it changes or deletes a key. */
public interface ChangeGuard {
    /** Saves the entry as it is now, unless that has been done. */
    void beforeChange(Entry entry);

    /**
     * Whether the entry is <em>pinned</em>: it is a big value that the snapshot has yet to finish, so changing it now
     * would mean saving it in one go.
     */
    boolean pins(Entry entry);

    /**
     * Takes over a pinned entry that has been deleted from its table.
     *
     * @param release frees the entry, and must be run once it is no longer needed
     */
    void adopt(Entry deleted, Runnable release);

    /** Saves a pinned entry next, as a client is waiting for it. */
    void hurry(Entry entry);

    /** Whether its buffers are full, so that whatever can wait to write should. */
    boolean isCongested();
}
