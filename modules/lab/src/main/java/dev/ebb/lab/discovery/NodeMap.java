package dev.ebb.lab.discovery;

import dev.ebb.base.slots.SlotSet;
import dev.ebb.client.HostPort;
import java.util.List;
import java.util.stream.Stream;

/** Which nodes serve which slots, at one time. A deployment that is not sharded has one shard, with all slots. */
public record NodeMap(List<ShardNodes> shards) {
    /** @param runId tells the primary's process from any other at its address, or is empty if that is not known */
    public record ShardNodes(SlotSet slots, HostPort primary, String runId, List<HostPort> replicas) {}

    static NodeMap unsharded(HostPort primary, String runId, List<HostPort> replicas) {
        return new NodeMap(List.of(new ShardNodes(SlotSet.ALL, primary, runId, replicas)));
    }

    /** Every slot has an owner: no discovery gives a topology with a hole. */
    public ShardNodes ownerOf(int slot) {
        return shards.stream()
                .filter(shard -> shard.slots.contains(slot))
                .findFirst()
                .orElseThrow();
    }

    public List<HostPort> primaries() {
        return shards.stream().map(ShardNodes::primary).toList();
    }

    public List<HostPort> nodes() {
        return shards.stream()
                .flatMap(shard -> Stream.concat(Stream.of(shard.primary), shard.replicas.stream()))
                .toList();
    }
}
