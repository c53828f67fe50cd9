package dev.ebb.lab.judge;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.NavigableSet;
import java.util.Objects;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Looks for a write that each read of a key can have come from, and names what is wrong where there is none. Such a
 * source has the read's value, began before the read ended, and was neither expired nor surely overwritten when the
 * read began. This takes no search, so lost writes and expired reads are found in a history of any size.
 *
 * <p>Reads that each have a source may still contradict one another. That is left to a test of linearizability.
 */
final class ReadSources {
    private final KeyHistory history;
    private final List<Anomaly> anomalies = new ArrayList<>();
    private final List<Operation> explainable = new ArrayList<>();
    private final Map<String, Long> lastReadUs = new HashMap<>();
    private final Map<String, Operation> firstFailedWrites = new HashMap<>();
    private final Predecessors acknowledged;
    private @Nullable Predecessors observed;

    /** The acknowledged writes that have not been named as lost, in the order that they began. */
    private @Nullable NavigableSet<Operation> notLost;

    /**
     * For each value, the writes that have begun, by deadline. A write is dropped when another both lives as long and
     * can take effect as late, so a later deadline always goes with an earlier end.
     */
    private final Map<String, NavigableMap<Long, Operation>> begun = new HashMap<>();

    /** Of the deletes that have begun and the writes that have expired, the one that can take effect last. */
    private @Nullable Operation lastRemoval;

    ReadSources(KeyHistory history) {
        this.history = history;
        acknowledged = new Predecessors(history.writes());
        history.reads().forEach(read -> lastReadUs.merge(read.value(), read.endUs(), Math::max));
        history.failedWrites().forEach(write -> firstFailedWrites.putIfAbsent(write.value(), write));
        sweep();
    }

    /** The reads that have a source, in the order that they began. */
    List<Operation> explainableReads() {
        explainable.sort(Comparator.comparingLong(Operation::startUs));
        return explainable;
    }

    List<Anomaly> anomalies() {
        return anomalies;
    }

    /** Names a read that has a source, but that fits no order together with the other reads. */
    void blame(Operation read) {
        if (observed == null) {
            observed = new Predecessors(history.reads());
        }
        report(Anomaly.Kind.STALE_READ, read, observed.lastBefore(read), acknowledged.lastBefore(read));
    }

    private void sweep() {
        List<Operation> writes = history.writes();
        List<Operation> removals = new ArrayList<>(writes);
        removals.removeIf(write -> removesFromUs(write) == Operation.NEVER);
        removals.sort(Comparator.comparingLong(ReadSources::removesFromUs));
        List<Operation> byEnd = new ArrayList<>(history.reads());
        byEnd.sort(Comparator.comparingLong(Operation::endUs));
        int started = 0;
        int removed = 0;
        for (Operation read : byEnd) {
            for (; started < writes.size() && writes.get(started).startUs() <= read.endUs(); started++) {
                begin(writes.get(started));
            }
            for (; removed < removals.size() && removesFromUs(removals.get(removed)) <= read.endUs(); removed++) {
                if (lastRemoval == null || removals.get(removed).latestEffectUs() > lastRemoval.latestEffectUs()) {
                    lastRemoval = removals.get(removed);
                }
            }
            check(read);
        }
    }

    private static long removesFromUs(Operation write) {
        return write.isMissing() ? write.startUs() : Math.max(write.startUs(), write.deadlineUs());
    }

    private void begin(Operation write) {
        NavigableMap<Long, Operation> byDeadline = begun.computeIfAbsent(write.value(), value -> new TreeMap<>());
        Map.Entry<Long, Operation> longerLived = byDeadline.ceilingEntry(write.deadlineUs());
        if (longerLived != null && longerLived.getValue().latestEffectUs() >= write.latestEffectUs()) {
            return;
        }
        Map.Entry<Long, Operation> shorterLived = byDeadline.floorEntry(write.deadlineUs());
        while (shorterLived != null && shorterLived.getValue().latestEffectUs() <= write.latestEffectUs()) {
            byDeadline.remove(shorterLived.getKey());
            shorterLived = byDeadline.floorEntry(write.deadlineUs());
        }
        byDeadline.put(write.deadlineUs(), write);
    }

    private void check(Operation read) {
        Operation newest = acknowledged.lastBefore(read);
        Operation source = read.isMissing() ? lastRemoval : lastWriteOf(read.value(), Long.MIN_VALUE);
        Operation liveSource = read.isMissing() ? lastRemoval : lastWriteOf(read.value(), read.startUs());
        Operation failed = read.isMissing() ? null : firstFailedWrites.get(read.value());
        if (canOutlast(liveSource, newest) || (read.isMissing() && newest == null)) {
            explainable.add(read);
        } else if (canOutlast(source, newest)) {
            report(Anomaly.Kind.EXPIRED_READ, read, source);
        } else if (newest != null && (source != null || read.isMissing())) {
            reportMissed(newest, read, source);
        } else if (failed != null && failed.startUs() <= read.endUs()) {
            report(Anomaly.Kind.FAILED_WRITE_READ, read, failed);
        } else {
            report(Anomaly.Kind.UNWRITTEN_VALUE, read);
        }
    }

    private @Nullable Operation lastWriteOf(String value, long aliveAtUs) {
        NavigableMap<Long, Operation> byDeadline = begun.get(value);
        Map.Entry<Long, Operation> entry = byDeadline == null ? null : byDeadline.ceilingEntry(aliveAtUs);
        return entry == null ? null : entry.getValue();
    }

    private static boolean canOutlast(@Nullable Operation source, @Nullable Operation newest) {
        return source != null && (newest == null || source.latestEffectUs() >= newest.startUs());
    }

    /** If the write that a read missed shows up later, the read was stale. If it never does, the write was lost. */
    private void reportMissed(Operation newest, Operation read, @Nullable Operation source) {
        if (isReadAgain(newest, read)) {
            report(Anomaly.Kind.STALE_READ, read, newest, source);
            return;
        }
        if (notLost == null) {
            notLost = new TreeSet<>(Comparator.comparingLong(Operation::startUs).thenComparingInt(Operation::line));
            history.writes().stream().filter(Operation::isOk).forEach(notLost::add);
        }
        // The writes between the one that the read returned and the newest went with it.
        for (Iterator<Operation> missed = notLost.headSet(newest, true).descendingIterator(); missed.hasNext(); ) {
            Operation write = missed.next();
            if (canOutlast(source, write) || (isReadAgain(write, read) && write.endUs() < read.startUs())) {
                break;
            }
            if (write.endUs() < read.startUs()) {
                missed.remove();
                report(Anomaly.Kind.LOST_WRITE, write, read);
            }
        }
    }

    private boolean isReadAgain(Operation write, Operation since) {
        return lastReadUs.getOrDefault(write.value(), Long.MIN_VALUE) >= since.startUs();
    }

    private void report(Anomaly.Kind kind, Operation operation, @Nullable Operation... evidence) {
        anomalies.add(new Anomaly(
                kind, operation, Stream.of(evidence).filter(Objects::nonNull).toList()));
    }
}
