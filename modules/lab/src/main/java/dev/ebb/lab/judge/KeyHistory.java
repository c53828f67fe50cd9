package dev.ebb.lab.judge;

import dev.ebb.lab.history.Event;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * The writes and the successful reads of one key, each in the order that they began.
 *
 * @param writes those that may have taken effect
 */
record KeyHistory(List<Operation> writes, List<Operation> failedWrites, List<Operation> reads) {
    static KeyHistory of(List<Operation> operations) {
        List<Operation> byStart = new ArrayList<>(operations);
        byStart.sort(Comparator.comparingLong(Operation::startUs));
        KeyHistory history = new KeyHistory(new ArrayList<>(), new ArrayList<>(), new ArrayList<>());
        for (Operation operation : byStart) {
            if (operation.kind() == Event.Kind.WRITE) {
                (operation.isFailed() ? history.failedWrites : history.writes).add(operation);
            } else if (operation.kind() == Event.Kind.READ && operation.isOk()) {
                history.reads.add(operation);
            }
        }
        return history;
    }

    KeyHistory withReads(List<Operation> others) {
        return new KeyHistory(writes, failedWrites, others);
    }

    /**
     * The last few reads that had ended by some time, with every write that they can have seen. If the whole history is
     * linearizable then so is this part, so a violation in it is a real one.
     */
    KeyHistory excerpt(long untilUs, int mostReads) {
        List<Operation> ended =
                reads.stream().filter(read -> read.endUs() <= untilUs).toList();
        List<Operation> kept = ended.subList(Math.max(0, ended.size() - mostReads), ended.size());
        Operation newest = kept.isEmpty() ? null : new Predecessors(writes).lastBefore(kept.get(0));
        long sinceUs = newest == null ? Long.MIN_VALUE : newest.startUs();
        List<Operation> visible = writes.stream()
                .filter(write -> write.latestEffectUs() >= sinceUs && write.startUs() <= untilUs)
                .toList();
        return new KeyHistory(visible, failedWrites, kept);
    }

    /** Whether each read can have come from only one write. A delete or a deadline repeats the initial absence. */
    boolean hasUniqueValues() {
        Set<String> values = new HashSet<>();
        return writes.stream()
                .allMatch(write ->
                        !write.isMissing() && write.deadlineUs() == Operation.NEVER && values.add(write.value()));
    }

    /** Whether some acknowledged write has no read after it. */
    boolean endsUnread() {
        long lastReadUs =
                reads.isEmpty() ? Long.MIN_VALUE : reads.get(reads.size() - 1).startUs();
        return writes.stream().anyMatch(write -> write.isOk() && write.endUs() >= lastReadUs);
    }
}
