package dev.ebb.server.plugin;

import dev.ebb.base.time.Chore;

/** Fills the keyspace, and decides when replies are safe. As a chore, it is the first of each turn. */
public interface Durability extends Chore, AutoCloseable {
    /** Ends a turn, after the replies have gone to the gate. No unit is open. */
    void afterReplies();

    @Override
    void close();
}
