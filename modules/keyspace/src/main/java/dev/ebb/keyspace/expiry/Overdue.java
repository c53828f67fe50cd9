package dev.ebb.keyspace.expiry;

import dev.ebb.base.stats.Report;
import dev.ebb.keyspace.Database;
import dev.ebb.keyspace.index.DeadlineHeap;
import dev.ebb.keyspace.memory.Memory;
import dev.ebb.keyspace.slots.SlotAccess;
import dev.ebb.keyspace.store.KeyRecord;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.SplittableRandom;
import java.util.stream.IntStream;

/**
 * Counts the keys that are past their deadline and still stored. It is exact while a database has few candidates, and
 * otherwise comes from a sample, so that INFO stays quick.
 */
final class Overdue {
    private static final int MAX_VISITS = 2000;

    private final KeyRecord record;
    private final SlotAccess slots;
    private final long nowMs;
    private long keys;
    private long oldestMs;

    Overdue(List<Database> databases, Memory memory, SlotAccess slots, long nowMs) {
        this.slots = slots;
        record = new KeyRecord(memory);
        this.nowMs = nowMs;
        oldestMs = nowMs;
        databases.forEach(database -> count(database.table().deadlines()));
    }

    void report(Report report) {
        report.field("overdue_keys", keys).field("overdue_oldest_age_ms", nowMs - oldestMs);
    }

    private void count(DeadlineHeap heap) {
        // The heap knows only bounds, so a candidate's deadline may have been put off.
        IntStream.Builder candidates = IntStream.builder();
        int candidateCount = heap.visitBefore(nowMs, MAX_VISITS, candidates);
        long found = visit(heap, candidates.build());
        if (candidateCount == MAX_VISITS) {
            IntStream sample = new SplittableRandom(nowMs).ints(MAX_VISITS, 0, heap.size());
            found = Math.max(found, visit(heap, sample) * heap.size() / MAX_VISITS);
        }
        keys += found;
    }

    /** Returns how many are overdue. */
    private long visit(DeadlineHeap heap, IntStream places) {
        LongSummaryStatistics deadlines = places.filter(
                        place -> !slots.isHidden(record.bind(heap.refAt(place)).key()))
                .mapToLong(place -> record.bind(heap.refAt(place)).deadlineMs())
                .filter(deadlineMs -> deadlineMs < nowMs)
                .summaryStatistics();
        oldestMs = Math.min(oldestMs, deadlines.getMin());
        return deadlines.getCount();
    }
}
