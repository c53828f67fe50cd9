package dev.ebb.keyspace;

import dev.ebb.base.bytes.Slice;
import dev.ebb.base.slots.SlotSet;

/** Hears of every change. It may ask {@link Database#holds}, but must not look keys up or change them. */
public interface ChangeListener {
    /** The key's bytes are good only during the call. */
    default void changed(Database database, Slice key, KeyEvent event) {}

    /** A read found no key. */
    default void missed(Database database, Slice key) {}

    /** The database is about to be emptied. */
    default void flushing(Database database) {}

    /** These slots now belong to another shard, so their keys can change without a word to this node. */
    default void released(SlotSet slots) {}

    /** The two databases have exchanged their keys. */
    default void swapped(Database one, Database other) {}
}
