package dev.ebb.lab.shards;

import dev.ebb.base.slots.SlotSet;
import dev.ebb.resp.Reply;
import java.util.List;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;

/**
 * A sharded cluster as one node knows it: the reply of SHARDS STATUS.
 *
 * @param ownShard the number of that node's shard, or -1 if the map lacks it
 * @param isFromLeader whether that node leads its group
 * @param shards in the order of their numbers
 * @param job the one that is running, or else the last
 */
public record ShardsStatus(
        String clusterId,
        long epoch,
        int ownShard,
        boolean isFromLeader,
        List<ShardStatus> shards,
        Optional<MoveStatus> move,
        Optional<JobStatus> job) {
    /** Empty for the reply of a group that is in no cluster. */
    public static Optional<ShardsStatus> of(Reply reply) {
        if (reply instanceof Reply.Nil) {
            return Optional.empty();
        }
        ReplyFields fields = new ReplyFields(reply);
        return Optional.of(new ShardsStatus(
                fields.text("cluster"),
                fields.number("epoch"),
                fields.integer("shard"),
                fields.number("leading") == 1,
                fields.maps("shards").map(ShardStatus::read).toList(),
                fields.optionalMap("move").map(MoveStatus::read),
                fields.optionalMap("job").map(JobStatus::read)));
    }

    public Optional<ShardStatus> shard(int number) {
        return shards.stream().filter(shard -> shard.number() == number).findFirst();
    }

    /** @param member as {@code consensus-peers} spells its host and port */
    public Optional<ShardStatus> shardOf(String member) {
        return shards.stream().filter(shard -> shard.members().contains(member)).findFirst();
    }

    public boolean areAllUp() {
        return shards.stream().allMatch(ShardStatus::isUp);
    }

    /** Whether a job or its last move is still under way. */
    public boolean isBusy() {
        return move.isPresent() || job.filter(JobStatus::isRunning).isPresent();
    }

    /** Jobs are numbered upwards, from above 0. */
    long lastJobNumber() {
        return job.map(JobStatus::number).orElse(0L);
    }

    SortedMap<Integer, SlotSet> slotsByShard() {
        SortedMap<Integer, SlotSet> slots = new TreeMap<>();
        shards.forEach(shard -> slots.put(shard.number(), shard.slots()));
        return slots;
    }

    /** Whether this node sends clients where the other does, and has heard from every leader that the other has. */
    boolean agreesWith(ShardsStatus other) {
        return slotsByShard().equals(other.slotsByShard())
                && other.shards.stream()
                        .filter(ShardStatus::isUp)
                        .allMatch(theirs -> shardOf(theirs.leader())
                                .filter(ours -> ours.isUp() && ours.leader().equals(theirs.leader()))
                                .isPresent());
    }

    ShardsStatus withShards(List<ShardStatus> newShards) {
        return new ShardsStatus(clusterId, epoch, ownShard, isFromLeader, newShards, move, job);
    }
}
