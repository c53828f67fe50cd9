package dev.ebb.lab.live;

import dev.ebb.base.bytes.Slice;
import dev.ebb.base.slots.HashSlots;
import dev.ebb.base.slots.SlotSet;
import dev.ebb.lab.discovery.NodeMap;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/**
 * A slot that the drill has keys in. A deployment that is not sharded needs only one.
 *
 * @param keyStart what the names of those keys begin with, which includes their hash tag
 */
public record TestSlot(int number, String keyStart) {
    /** So many slots are tried of a cluster whose slots are going to move. */
    private static final int SPREAD = 16;

    /** Each slot costs a few connections and threads. */
    private static final int MAX_SLOTS = 64;

    /** Enough tags to meet nearly every slot. */
    private static final int TAGS_TRIED = 200_000;

    /** A slot of each shard, and if wanted also some that are spread evenly. A prefix with a hash tag allows only one. */
    static List<TestSlot> choose(String prefix, NodeMap topology, boolean isSpread) {
        List<SlotSet> uncovered = new ArrayList<>(
                topology.shards().stream().map(NodeMap.ShardNodes::slots).toList());
        for (int i = 0; isSpread && i < SPREAD; i++) {
            uncovered.add(SlotSet.range(HashSlots.COUNT * i / SPREAD, HashSlots.COUNT * (i + 1) / SPREAD - 1));
        }
        List<TestSlot> slots = new ArrayList<>();
        for (int tag = 0; tag < TAGS_TRIED && !uncovered.isEmpty() && slots.size() < MAX_SLOTS; tag++) {
            String keyStart = prefix + "{" + tag + "}:";
            int number = HashSlots.of(Slice.of(keyStart));
            if (uncovered.removeIf(range -> range.contains(number))) {
                slots.add(new TestSlot(number, keyStart));
            }
        }
        slots.sort(Comparator.comparingInt(TestSlot::number));
        return slots;
    }
}
