package dev.ebb.lab.judge;

import dev.ebb.lab.history.Event;
import java.util.ArrayList;
import java.util.List;

/** The definition of a linearizable key, tried on every order. It is too simple to be wrong, and too slow to be used. */
final class BruteForce {
    private BruteForce() {}

    static boolean isLinearizable(List<Operation> operations) {
        List<Operation> relevant = operations.stream()
                .filter(each -> each.isOk() || (each.kind() == Event.Kind.WRITE && !each.isFailed()))
                .toList();
        return canGoOn(relevant, Operation.MISSING, Operation.NEVER, Long.MIN_VALUE);
    }

    /** Each operation takes effect as early as it can, which leaves the most room for the rest. */
    private static boolean canGoOn(List<Operation> left, String value, long deadlineUs, long nowUs) {
        if (left.stream().noneMatch(Operation::isOk)) {
            return true;
        }
        if (left.stream().anyMatch(each -> each.isOk() && each.endUs() < nowUs)) {
            return false;
        }
        for (Operation next : left) {
            List<Operation> rest = new ArrayList<>(left);
            rest.remove(next);
            long atUs = Math.max(nowUs, next.startUs());
            boolean works;
            if (next.kind() == Event.Kind.WRITE) {
                works = canGoOn(rest, next.value(), next.deadlineUs(), atUs);
            } else if (next.value().equals(value)) {
                works = atUs <= deadlineUs && canGoOn(rest, value, deadlineUs, atUs);
            } else {
                works = next.isMissing()
                        && deadlineUs <= next.endUs()
                        && canGoOn(rest, Operation.MISSING, Operation.NEVER, Math.max(atUs, deadlineUs));
            }
            if (works) {
                return true;
            }
        }
        return false;
    }
}
