package dev.ebb.consensus.raft;

import org.jspecify.annotations.Nullable;

/**
 * What Raft says of this node at one moment.
 *
 * @param term rises before this node votes in it
 * @param leads whether it was elected in this term, and has committed an entry in it
 * @param leader the name of the leader that it follows or is, or null
 */
public record RaftStatus(long term, boolean leads, @Nullable String leader) {
    /** Of a node that has no log. */
    public static final RaftStatus OUTSIDE = new RaftStatus(0, false, null);
}
