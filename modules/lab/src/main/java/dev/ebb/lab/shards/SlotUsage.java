package dev.ebb.lab.shards;

import java.util.stream.LongStream;

/** How many keys and bytes each slot holds. */
public final class SlotUsage {
    private final long[] keys = new long[Slots.COUNT];
    private final long[] bytes = new long[Slots.COUNT];

    void add(int slot, long moreKeys, long moreBytes) {
        keys[slot] += moreKeys;
        bytes[slot] += moreBytes;
    }

    public long keysOf(Slots slots) {
        return slots.stream().mapToLong(slot -> keys[slot]).sum();
    }

    public long bytesOf(Slots slots) {
        return slots.stream().mapToLong(this::bytesOf).sum();
    }

    long bytesOf(int slot) {
        return bytes[slot];
    }

    long totalBytes() {
        return LongStream.of(bytes).sum();
    }
}
