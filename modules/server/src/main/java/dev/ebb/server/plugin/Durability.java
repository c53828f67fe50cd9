package dev.ebb.server.plugin;

import dev.ebb.base.time.Chore;
import java.io.IOException;
import java.util.concurrent.CompletionStage;

/**
 * How a node keeps its data: it fills the keyspace, takes the effect stream, and decides when replies are safe. A node
 * has one for all its life, which is either the AOF and replicas, or a consensus group.
 *
 * <p>Its constructor adds what it offers to the node: a handler for each {@link DurabilityCommand}, its restrictions, its
 * figures for INFO, and the steps of a shutdown, the last save among them.
 */
public interface Durability extends Chore, AutoCloseable {
    /**
     * Begins to fill the keyspace. The stage completes when the node has done what it can do by itself, or with the reason
     * that it cannot start.
     */
    CompletionStage<Void> start() throws IOException;

    /** The first chore of each turn. It comes before those that serve postponed commands and clients. */
    @Override
    default long run() {
        return IDLE;
    }

    /** Drains the turn's effects, after the last chore. Returns the nanoseconds until it needs another turn. */
    long beforeReplies();

    /** Ends a turn, after the replies have gone to the gate. No unit is open. */
    default void afterReplies() {}

    /**
     * For how long the sockets are best left unread, because the replies at the gate are about to be released. What
     * arrives meanwhile then joins the next requests of those clients, and all share one group commit.
     */
    default long lingerNanos() {
        return 0;
    }

    @Override
    void close();
}
