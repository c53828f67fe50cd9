package dev.ebb.sharding.map;

import dev.ebb.base.slots.SlotSet;
import dev.ebb.consensus.setup.PeerAddress;
import java.util.List;

/**
 * One group, as the map has it.
 *
 * @param id is drawn at random when the group joins, so a group that has lost all its logs cannot pass for it
 * @param number is what operators call it. Shard 0 keeps the map, and no number is given twice.
 */
public record Shard(String id, long number, List<PeerAddress> members, SlotSet slots) implements Line.Part {
    public static Shard read(LineReader line) {
        return new Shard(line.text(), line.number(), line.list(LineReader::address), line.slots());
    }

    @Override
    public void writeTo(Line line) {
        line.add(id).add(number).addTexts(members).add(slots);
    }

    Shard withSlots(SlotSet newSlots) {
        return new Shard(id, number, members, newSlots);
    }
}
