package dev.ebb.consensus.raft;

import org.jspecify.annotations.Nullable;

/**
 * What Raft says of this node at one moment.
 *
 * @param leader the name of the leader that it follows or is, or null
 */
public record RaftStatus(long term, boolean leads, @Nullable String leader) {
    static final RaftStatus OUTSIDE = new RaftStatus(0, false, null);
}
