package dev.ebb.sharding.protocol;

import dev.ebb.base.slots.SlotSet;
import java.util.List;
import java.util.stream.Stream;

/** A shard as clients are told of it: its leader is the primary, and its followers are the replicas. */
record ClusterShard(String id, SlotSet slots, long epoch, ClusterNode primary, List<ClusterNode> replicas) {
    /** The primary comes first. */
    List<ClusterNode> nodes() {
        return Stream.concat(Stream.of(primary), replicas.stream()).toList();
    }

    /** The nodes that a client may send commands to. The primary is always among them, as its slots must have a node. */
    List<ClusterNode> usableNodes() {
        return nodes().stream()
                .filter(node -> node.equals(primary) || node.health() == ClusterNode.Health.ONLINE)
                .toList();
    }
}
