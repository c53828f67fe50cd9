package dev.ebb.sharding.map;

import dev.ebb.base.slots.SlotSet;

/**
 * One attempt to move slots between two shards, which are named by their ids.
 *
 * @param number the epoch of the map that planned it. Moves run one at a time, so it orders them.
 */
public record Move(long number, String source, String target, SlotSet slots) implements Line.Part {
    public static Move read(LineReader line) {
        return new Move(line.number(), line.text(), line.text(), line.slots());
    }

    public boolean involves(String shardId) {
        return source.equals(shardId) || target.equals(shardId);
    }

    @Override
    public void writeTo(Line line) {
        line.add(number).add(source).add(target).add(slots);
    }
}
