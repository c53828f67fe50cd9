package dev.ebb.lab.judge;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Finds, among some successful operations, the newest one that surely came before a given operation. */
final class Predecessors {
    private final NavigableMap<Long, Operation> newestByEnd = new TreeMap<>();

    Predecessors(List<Operation> operations) {
        List<Operation> byEnd = new ArrayList<>(operations);
        byEnd.sort(Comparator.comparingLong(Operation::endUs));
        long lastStartUs = Long.MIN_VALUE;
        for (Operation operation : byEnd) {
            if (operation.isOk() && operation.startUs() >= lastStartUs) {
                lastStartUs = operation.startUs();
                newestByEnd.put(operation.endUs(), operation);
            }
        }
    }

    /** Of those that ended before the operation began, the one that began last. */
    @Nullable
    Operation lastBefore(Operation operation) {
        Map.Entry<Long, Operation> entry = newestByEnd.lowerEntry(operation.startUs());
        return entry == null ? null : entry.getValue();
    }
}
