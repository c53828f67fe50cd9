package dev.ebb.lab.shards;

import dev.ebb.base.slots.HashSlots;
import dev.ebb.base.slots.SlotSet;
import java.util.stream.LongStream;

/** How many keys and bytes each slot holds. */
public final class SlotUsage {
    private final long[] keys = new long[HashSlots.COUNT];
    private final long[] bytes = new long[HashSlots.COUNT];

    void add(int slot, long moreKeys, long moreBytes) {
        keys[slot] += moreKeys;
        bytes[slot] += moreBytes;
    }

    public long keysOf(SlotSet slots) {
        return slots.stream().mapToLong(slot -> keys[slot]).sum();
    }

    public long bytesOf(SlotSet slots) {
        return slots.stream().mapToLong(this::bytesOf).sum();
    }

    long bytesOf(int slot) {
        return bytes[slot];
    }

    long totalBytes() {
        return LongStream.of(bytes).sum();
    }
}
