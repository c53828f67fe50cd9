package dev.ebb.lab.judge;

import dev.ebb.lab.history.Event;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;

/** Histories of one key on a correct server, as clients with coarse clocks would record them. */
final class RandomHistories {
    private RandomHistories() {}

    /**
     * @param values how many there are to choose from, or 0 for a new one in each write and no deletes or deadlines
     * @param reachUs how far an operation may extend to each side of its effect, where effects are about 1 us apart
     */
    static List<Operation> correct(SplittableRandom random, int length, int values, int reachUs, int unknownPercent) {
        List<Operation> operations = new ArrayList<>();
        String value = Operation.MISSING;
        long deadlineUs = Operation.NEVER;
        long nowUs = -3;
        for (int line = 1; line <= length; line++) {
            nowUs += random.nextInt(3);
            if (nowUs > deadlineUs || (nowUs == deadlineUs && random.nextBoolean())) {
                value = Operation.MISSING;
            }
            long startUs = nowUs - random.nextInt(reachUs + 1);
            long endUs = nowUs + random.nextInt(reachUs + 1);
            if (random.nextBoolean()) {
                operations.add(new Operation(
                        line,
                        "c",
                        Event.Kind.READ,
                        "k",
                        startUs,
                        endUs,
                        Event.Outcome.OK,
                        value,
                        Operation.NEVER,
                        null));
                continue;
            }
            boolean deletes = values > 0 && random.nextInt(8) == 0;
            boolean expires = values > 0 && !deletes && random.nextInt(3) == 0;
            String written = deletes ? Operation.MISSING : "" + (values == 0 ? line : random.nextInt(values));
            long expiryUs = expires ? nowUs - 1 + random.nextInt(6) : Operation.NEVER;
            Event.Outcome outcome = random.nextInt(100) < unknownPercent
                    ? Event.Outcome.UNKNOWN
                    : random.nextInt(20) == 0 ? Event.Outcome.REFUSED : Event.Outcome.OK;
            boolean isOk = outcome == Event.Outcome.OK;
            operations.add(new Operation(
                    line,
                    "c",
                    Event.Kind.WRITE,
                    "k",
                    startUs,
                    isOk ? endUs : startUs,
                    outcome,
                    written,
                    expiryUs,
                    null));
            if (isOk || (outcome == Event.Outcome.UNKNOWN && random.nextBoolean())) {
                value = written;
                deadlineUs = expiryUs;
            }
        }
        return operations;
    }

    /** Gives some reads the value of another operation, which may or may not break the history. */
    static List<Operation> garbled(SplittableRandom random, List<Operation> operations) {
        return operations.stream()
                .map(each -> each.kind() != Event.Kind.READ || random.nextInt(3) > 0
                        ? each
                        : new Operation(
                                each.line(),
                                each.client(),
                                each.kind(),
                                each.key(),
                                each.startUs(),
                                each.endUs(),
                                each.outcome(),
                                operations
                                        .get(random.nextInt(operations.size()))
                                        .value(),
                                Operation.NEVER,
                                null))
                .toList();
    }
}
