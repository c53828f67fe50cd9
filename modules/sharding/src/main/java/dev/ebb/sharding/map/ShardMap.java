package dev.ebb.sharding.map;

import dev.ebb.base.slots.SlotSet;
import dev.ebb.consensus.setup.PeerAddress;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The shards, their members and their slots. Shard 0's log decides it, and every other shard logs a copy.
 *
 * <p>The map only routes. A shard serves a slot if its own log says that it owns it, and the map learns of a move after
 * both sides have committed it.
 *
 * @param epoch rises at every change
 * @param lastMove the number of the last move that changed an owner
 * @param shards in the order of their numbers
 * @param move the one that is running
 * @param job the one that is running, or else the last
 */
public record ShardMap(
        String clusterId,
        long epoch,
        long lastMove,
        long nextShardNumber,
        List<Shard> shards,
        @Nullable Move move,
        @Nullable Job job)
        implements Line.Part {
    public static ShardMap founded(String clusterId, String shardId, List<PeerAddress> members) {
        return new ShardMap(clusterId, 1, 0, 1, List.of(new Shard(shardId, 0, members, SlotSet.ALL)), null, null);
    }

    public static ShardMap read(LineReader line) {
        return new ShardMap(
                line.text(),
                line.number(),
                line.number(),
                line.number(),
                line.list(Shard::read),
                line.optional(Move::read),
                line.optional(Job::read));
    }

    @Override
    public void writeTo(Line line) {
        line.add(clusterId).add(epoch).add(lastMove).add(nextShardNumber);
        line.addAll(shards).addOptional(move).addOptional(job);
    }

    /** Shard 0. */
    public Shard keeper() {
        return shards.get(0);
    }

    public Optional<Shard> find(String id) {
        return shards.stream().filter(shard -> shard.id().equals(id)).findFirst();
    }

    public SlotSet slotsOf(String id) {
        return find(id).map(Shard::slots).orElse(SlotSet.NONE);
    }

    /** Whether a job or its last move is still under way. */
    public boolean isBusy() {
        return move != null || (job != null && job.isRunning());
    }

    /** The slots of a transfer that have yet to arrive. */
    public SlotSet outstanding(Job.Transfer transfer) {
        return transfer.slots().without(slotsOf(transfer.target()));
    }

    public int slotsLeftOf(Job running) {
        return running.transfers().stream()
                .mapToInt(transfer -> outstanding(transfer).size())
                .sum();
    }

    /** It is -1 for a shard that this map lacks. */
    public long numberOf(String id) {
        return find(id).map(Shard::number).orElse(-1L);
    }

    /** What a job needs next, numbered for the map that is to follow this one. */
    public Optional<Move> nextMoveOf(Job running) {
        for (Job.Transfer transfer : running.transfers()) {
            SlotSet outstanding = outstanding(transfer);
            for (Shard source : shards) {
                if (source.slots().overlaps(outstanding)) {
                    SlotSet slots = source.slots().within(outstanding);
                    return Optional.of(new Move(epoch + 1, source.id(), transfer.target(), slots));
                }
            }
        }
        return Optional.empty();
    }

    public ShardMap adding(String id, List<PeerAddress> members) {
        Shard added = new Shard(id, nextShardNumber, members, SlotSet.NONE);
        List<Shard> all = Stream.concat(shards.stream(), Stream.of(added)).toList();
        return new ShardMap(clusterId, epoch + 1, lastMove, nextShardNumber + 1, all, move, job);
    }

    public ShardMap withMembers(String id, List<PeerAddress> members) {
        List<Shard> all = shards.stream()
                .map(shard -> shard.id().equals(id) ? new Shard(id, shard.number(), members, shard.slots()) : shard)
                .toList();
        return new ShardMap(clusterId, epoch + 1, lastMove, nextShardNumber, all, move, job);
    }

    public ShardMap with(@Nullable Move newMove, Job newJob) {
        return new ShardMap(clusterId, epoch + 1, lastMove, nextShardNumber, shards, newMove, newJob);
    }

    /** After a move whose target has committed that it owns the slots. */
    public ShardMap completing(Move done, Job newJob) {
        List<Shard> all = shards.stream()
                .map(shard -> shard.withSlots(
                        shard.id().equals(done.target())
                                ? shard.slots().with(done.slots())
                                : shard.slots().without(done.slots())))
                .toList();
        return new ShardMap(clusterId, epoch + 1, done.number(), nextShardNumber, all, null, newJob);
    }

    /** After a job that needs no further move. */
    public ShardMap finishing(Job done) {
        List<Shard> rest = shards.stream()
                .filter(shard -> !shard.id().equals(done.leaving()))
                .toList();
        return new ShardMap(clusterId, epoch + 1, lastMove, nextShardNumber, rest, null, done.in(Job.State.DONE, ""));
    }
}
