package dev.ebb.lab.shards;

import dev.ebb.base.slots.SlotSet;
import java.util.List;
import java.util.stream.Stream;

/**
 * One shard, as some node knows it. Members are named by {@code host:port}.
 *
 * @param leader the last that was heard of
 * @param live the members that answer the leader, itself included. It is empty if no leader has been heard lately.
 */
public record ShardStatus(
        int number,
        String id,
        String leader,
        List<String> members,
        List<String> live,
        SlotSet slots,
        long keys,
        long memoryBytes) {
    static ShardStatus read(ReplyFields fields) {
        return new ShardStatus(
                fields.integer("number"),
                fields.text("id"),
                fields.text("leader"),
                fields.texts("members"),
                fields.texts("live"),
                SlotSet.parse(fields.text("slots")),
                fields.number("keys"),
                fields.number("memory"));
    }

    public boolean isUp() {
        return !live.isEmpty();
    }

    /** The likeliest leader comes first. */
    List<String> candidates() {
        return Stream.concat(Stream.of(leader), members.stream()).distinct().toList();
    }

    ShardStatus withFiguresOf(ShardStatus fresher) {
        return new ShardStatus(number, id, leader, members, live, slots, fresher.keys, fresher.memoryBytes);
    }
}
