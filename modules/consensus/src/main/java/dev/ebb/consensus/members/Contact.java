package dev.ebb.consensus.members;

import org.jspecify.annotations.Nullable;

/**
 * The last that this node has heard from a peer.
 *
 * @param atMs by this node's monotonic clock
 * @param report null if the peer runs a release that sends none
 */
public record Contact(long atMs, @Nullable MemberReport report) {
    /** The newest format of log entry that the peer can apply. */
    public int level() {
        return report == null ? 1 : report.level();
    }
}
