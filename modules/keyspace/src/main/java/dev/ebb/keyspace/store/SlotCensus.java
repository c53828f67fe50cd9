package dev.ebb.keyspace.store;

import dev.ebb.keyspace.slots.SlotCounts;

/** What a shard's table counts for each hash slot: its records, and those of them that are in each heap of deadlines. */
public record SlotCensus(SlotCounts keys, SlotCounts withDeadline, SlotCounts withFieldDeadlines) {
    SlotCensus() {
        this(new SlotCounts(), new SlotCounts(), new SlotCounts());
    }
}
