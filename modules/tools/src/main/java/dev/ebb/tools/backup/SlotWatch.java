package dev.ebb.tools.backup;

import static java.util.Objects.requireNonNull;

import dev.ebb.base.slots.SlotSet;
import dev.ebb.client.Deployment;
import dev.ebb.client.HostPort;
import dev.ebb.client.NodeDialer;
import dev.ebb.sharding.map.ShardMap;
import dev.ebb.sharding.state.ShardRecord;
import dev.ebb.tools.sources.ClusterNodeLine;
import dev.ebb.tools.sources.Progress;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Finds out whether the snapshots of a cluster's shards belong together. Each has a moment of its own, so the keys of a
 * slot that moves in between can be in two of them, or in none.
 *
 * <p>A snapshot of Ebb holds its shard's record as of its cut, which settles the matter. One of Redis or Valkey says
 * nothing of slots, so each primary is asked before and after. Its line in CLUSTER NODES has its slots, any that is
 * migrating, and its epoch, which shows a slot that has left and come back.
 */
final class SlotWatch {
    /** What a primary says of itself. */
    private record Claim(String epoch, SlotSet slots) {}

    private final Deployment cluster;
    private final Map<HostPort, SlotSet> shards;
    private final Map<HostPort, Claim> claims = new HashMap<>();

    /** Comes before the snapshots. */
    SlotWatch(Deployment cluster, Map<HostPort, SlotSet> shards) throws IOException {
        this.cluster = cluster;
        this.shards = shards;
        if (cluster.isSharded()) {
            for (HostPort node : shards.keySet()) {
                claims.put(node, claimOf(cluster, node));
            }
        }
    }

    /** @param dialer opens new connections, since a server may have closed those that were idle during the transfer */
    void requireNoMove(List<VerifiedSnapshot> snapshots, NodeDialer dialer, Progress progress) throws IOException {
        if (!cluster.isSharded()) {
            return;
        }
        List<ShardRecord> records = VerifiedSnapshot.shardsOf(snapshots);
        if (!records.isEmpty()) {
            requireOneEpoch(records);
            return;
        }
        try (Deployment after = Deployment.at(snapshots.get(0).node(), dialer)) {
            for (HostPort node : shards.keySet()) {
                if (!claimOf(after, node).equals(claims.get(node))) {
                    throw moved("the slots or the epoch of " + node + " have changed");
                }
            }
            if (!after.shards().equals(shards)) {
                throw moved("the slots have other owners now");
            }
        }
        for (VerifiedSnapshot snapshot : snapshots) {
            SlotSet foreign = snapshot.usedSlots().without(requireNonNull(shards.get(snapshot.node())));
            if (!foreign.isEmpty()) {
                progress.warn(snapshot.node() + " has stray keys in " + foreign.size()
                        + " slots that it does not own, and so has its file");
            }
        }
    }

    static void requireOneEpoch(List<ShardRecord> records) throws IOException {
        ShardMap map = records.get(0).map();
        SlotSet owned = SlotSet.NONE;
        for (ShardRecord shard : records) {
            if (shard.knowsOfMove()) {
                throw moved("a move is under way");
            }
            if (!shard.map().clusterId().equals(map.clusterId())
                    || shard.map().epoch() != map.epoch()
                    || shard.slots().overlaps(owned)) {
                throw moved("the shards' snapshots have different maps");
            }
            owned = owned.with(shard.slots());
        }
        if (!owned.equals(SlotSet.ALL)) {
            throw moved("no snapshot has the slots " + SlotSet.ALL.without(owned));
        }
    }

    private static Claim claimOf(Deployment deployment, HostPort node) throws IOException {
        String nodes = deployment.connection(node).call("CLUSTER", "NODES").text();
        ClusterNodeLine own = ClusterNodeLine.ownIn(nodes)
                .orElseThrow(() -> new IOException(node + " does not list itself in CLUSTER NODES"));
        if (own.hasMovingSlot()) {
            throw moved(node + " has a slot that is migrating or being imported");
        }
        return new Claim(own.epoch(), own.slots());
    }

    private static IOException moved(String evidence) {
        return new IOException("slots moved during the backup: " + evidence
                + ". Keys could be missing, so no file was kept. Try again when the slots are at rest");
    }
}
