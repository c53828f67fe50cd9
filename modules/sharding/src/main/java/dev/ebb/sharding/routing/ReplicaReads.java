package dev.ebb.sharding.routing;

import dev.ebb.commands.SessionState;

/** Marks a session that has sent READONLY, and so may read from a follower. */
public final class ReplicaReads implements SessionState {
    @Override
    public String flags() {
        return "r";
    }

    @Override
    public void release() {}
}
