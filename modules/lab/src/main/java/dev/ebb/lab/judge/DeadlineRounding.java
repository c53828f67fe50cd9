package dev.ebb.lab.judge;

import dev.ebb.lab.history.Event;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Makes everything that happens to a key within the millisecond of a deadline concurrent with that deadline.
 *
 * <p>Servers keep deadlines in whole milliseconds, and Redis serves a key until its deadline's millisecond is over. So a
 * read that begins at 50.4 ms may rightly return a value whose deadline is 50. The checks take a deadline for one
 * instant, so the times in that millisecond are all moved to its start.
 */
final class DeadlineRounding {
    private DeadlineRounding() {}

    static long toWholeMs(long timeUs) {
        return timeUs - Math.floorMod(timeUs, 1000);
    }

    static List<Operation> applyTo(List<Operation> operations) {
        Map<String, Set<Long>> deadlinesByKey = operations.stream()
                .filter(each -> each.deadlineUs() != Operation.NEVER)
                .collect(Collectors.groupingBy(
                        Operation::key, Collectors.mapping(Operation::deadlineUs, Collectors.toSet())));
        return operations.stream()
                .map(each -> rounded(each, deadlinesByKey.getOrDefault(each.key(), Set.of())))
                .toList();
    }

    private static Operation rounded(Operation operation, Set<Long> deadlinesUs) {
        if (deadlinesUs.isEmpty() || operation.kind() == Event.Kind.HOLD) {
            return operation;
        }
        return operation.withTimes(rounded(operation.startUs(), deadlinesUs), rounded(operation.endUs(), deadlinesUs));
    }

    private static long rounded(long timeUs, Set<Long> deadlinesUs) {
        return deadlinesUs.contains(toWholeMs(timeUs)) ? toWholeMs(timeUs) : timeUs;
    }
}
