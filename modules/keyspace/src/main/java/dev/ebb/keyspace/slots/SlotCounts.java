package dev.ebb.keyspace.slots;

import dev.ebb.base.slots.HashSlots;
import dev.ebb.base.slots.SlotRange;
import dev.ebb.base.slots.SlotSet;

/** A count for each hash slot. Sums are kept for blocks of slots too, so that adding up a long range takes few steps. */
public final class SlotCounts {
    private static final int SLOTS_PER_BLOCK = 64;

    private final int[] bySlot = new int[HashSlots.COUNT];
    private final long[] byBlock = new long[HashSlots.COUNT / SLOTS_PER_BLOCK];
    private SlotSet followed = SlotSet.NONE;
    private long followedSum;

    public void add(int slot, int difference) {
        bySlot[slot] += difference;
        byBlock[slot / SLOTS_PER_BLOCK] += difference;
        if (followed.contains(slot)) {
            followedSum += difference;
        }
    }

    public long of(int slot) {
        return bySlot[slot];
    }

    public long sum(SlotSet slots) {
        long sum = 0;
        for (SlotRange range : slots.ranges()) {
            for (int slot = range.first(); slot <= range.last(); ) {
                boolean isWholeBlock = slot % SLOTS_PER_BLOCK == 0 && slot + SLOTS_PER_BLOCK - 1 <= range.last();
                sum += isWholeBlock ? byBlock[slot / SLOTS_PER_BLOCK] : bySlot[slot];
                slot += isWholeBlock ? SLOTS_PER_BLOCK : 1;
            }
        }
        return sum;
    }

    /** Like {@link #sum}, but it keeps this sum up to date, so that asking for the same set again costs nothing. */
    @SuppressWarnings("ReferenceEquality") // Comparing two sets takes as long as adding one up.
    public long runningSum(SlotSet slots) {
        if (slots != followed) {
            followedSum = sum(slots);
            followed = slots;
        }
        return followedSum;
    }
}
