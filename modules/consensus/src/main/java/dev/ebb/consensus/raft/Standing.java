package dev.ebb.consensus.raft;

import org.jspecify.annotations.Nullable;

/**
 * What Raft says of this node at one moment.
 *
 * @param leader the name of the leader that it follows or is, or null
 */
public record Standing(long term, boolean leads, @Nullable String leader) {
    static final Standing OUTSIDE = new Standing(0, false, null);
}
