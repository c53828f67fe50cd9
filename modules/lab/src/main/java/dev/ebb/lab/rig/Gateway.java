package dev.ebb.lab.rig;

import dev.ebb.client.Client;
import dev.ebb.client.HostPort;
import java.io.IOException;
import java.time.Duration;

/**
 * All that an {@link Actor} knows of its servers: where to connect, and how. It may be a node of a rig, or the changing
 * primary of a deployment that someone else runs.
 */
public interface Gateway {
    /** The node that a client without a connection should turn to. */
    HostPort locate() throws IOException;

    /** Opens a connection that is ready for commands, to the node that was located or that a redirect has named. */
    Client connect(HostPort node, Duration replyTimeout) throws IOException;

    /** Whether a client should leave the node that it located, even though its connection still works. */
    default boolean hasMovedFrom(HostPort located) {
        return false;
    }

    /** Returns when the client may send its next command. */
    default void awaitTurn() {}

    /** Is told how each command went, on the client's thread. */
    default void observe(Actor.Answer answer) {}
}
