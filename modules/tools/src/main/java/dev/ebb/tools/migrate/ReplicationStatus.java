package dev.ebb.tools.migrate;

import dev.ebb.client.HostPort;
import dev.ebb.client.Info;
import java.util.List;
import java.util.stream.Stream;

/** What a server's INFO says about its place in replication. */
record ReplicationStatus(Info info) {
    boolean isPrimary() {
        return info.says("role", "master");
    }

    boolean isLinked() {
        return info.says("master_link_status", "up");
    }

    boolean isFailingOver() {
        return info.has("master_failover_state") && !info.says("master_failover_state", "no-failover");
    }

    String id() {
        return info.text("master_replid");
    }

    long offset() {
        return info.number("master_repl_offset");
    }

    /** Only a replica has one. */
    HostPort primary() {
        return new HostPort(info.text("master_host"), (int) info.number("master_port"));
    }

    /** Its replicas, at the addresses that they have announced. */
    List<HostPort> replicas() {
        return replicaLines().map(ReplicationStatus::addressIn).toList();
    }

    boolean isOnline(HostPort replica) {
        return replicaLines().anyMatch(line -> addressIn(line).equals(replica) && line.says("state", "online"));
    }

    /** Whether a replica is waiting for a snapshot, or receiving it. */
    boolean isServingFullSync() {
        return replicaLines().anyMatch(line -> !line.says("state", "online"));
    }

    boolean isReplicaOf(HostPort address) {
        return !isPrimary() && primary().equals(address);
    }

    boolean follows(ReplicationStatus other) {
        return !isPrimary() && id().equals(other.id());
    }

    /** Whether this server's history holds the one with that id up to that offset, now or from before a promotion. */
    boolean hasReached(String id, long offset) {
        return id().equals(id) ? offset() >= offset : info.says("master_replid2", id) && branchOffset() >= offset;
    }

    /** Whether all that this server holds is an earlier or the present state of the other, so that a sync loses nothing. */
    boolean isContainedIn(ReplicationStatus other) {
        boolean isUnwrittenSincePromotion = info.has("second_repl_offset") && offset() == branchOffset();
        return other.hasReached(id(), offset())
                || (isUnwrittenSincePromotion && other.hasReached(info.text("master_replid2"), offset()));
    }

    String describe() {
        if (isFailingOver()) {
            return "is in a failover (" + info.text("master_failover_state") + "), and takes no writes";
        }
        return isPrimary()
                ? "is a primary"
                : "is a replica of " + primary() + ", and its link is " + (isLinked() ? "up" : "down");
    }

    private Stream<Info> replicaLines() {
        return info.namesLike("slave\\d+").sorted().map(info::parts);
    }

    private static HostPort addressIn(Info replicaLine) {
        return new HostPort(replicaLine.text("ip"), (int) replicaLine.number("port"));
    }

    /** Where its former history ended. */
    private long branchOffset() {
        return info.number("second_repl_offset") - 1;
    }
}
