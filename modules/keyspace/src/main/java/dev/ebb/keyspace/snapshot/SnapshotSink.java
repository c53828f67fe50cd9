package dev.ebb.keyspace.snapshot;

import dev.ebb.base.bytes.Slice;
import dev.ebb.keyspace.Value;

/** Takes a snapshot's values. Each comes once, in no particular order of keys or databases. Whatever a method throws fails the snapshot. */
public interface SnapshotSink {
    /** A sink that wants only some keys is not given the others, and no change to those waits for it. */
    default boolean wants(Slice key) {
        return true;
    }

    /** Takes a whole value. It may be called while a big one is open, and while there is no room. */
    void write(int database, Value value);

    /** Opens a big value, which stays unchanged until {@link #resume()} has finished it. */
    void begin(int database, Value value);

    /** Takes the next slice of the open value, and returns whether that was the last. */
    boolean resume();

    /** Whether the walk should go on. */
    boolean hasRoom();

    /** Whether it has buffered so much that writers should wait. */
    boolean isCongested();

    /** Whether it has buffered so much more that even a command that is running must wait. */
    boolean isFull();

    /** Blocks the keyspace's thread until there is room. Values that came while a big one is open stay buffered. */
    void awaitRoom();
}
