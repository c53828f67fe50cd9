package dev.ebb.lab.shards;

import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.stream.Stream;

/**
 * What one job is to do.
 *
 * @param usage what the slots held when it was planned, if that was measured
 * @param leaving the number of a shard to take out of the cluster at the end
 */
public record ShardPlan(List<SlotTransfer> transfers, Optional<SlotUsage> usage, OptionalInt leaving) {
    public boolean isEmpty() {
        return transfers.isEmpty() && leaving.isEmpty();
    }

    /** The words after SHARDS. */
    List<String> command() {
        Stream<String> head =
                leaving.isPresent() ? Stream.of("REMOVE", Integer.toString(leaving.getAsInt())) : Stream.of("MOVE");
        return Stream.concat(
                        head,
                        transfers.stream()
                                .flatMap(transfer ->
                                        Stream.of(transfer.slots().toString(), Integer.toString(transfer.to()))))
                .toList();
    }

    boolean isFulfilledIn(ShardsStatus status) {
        return leaving.stream().noneMatch(number -> status.shard(number).isPresent())
                && transfers.stream()
                        .allMatch(transfer -> status.shard(transfer.to())
                                .filter(target -> transfer.slots().stream().allMatch(target.slots()::contains))
                                .isPresent());
    }
}
