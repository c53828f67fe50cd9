package dev.ebb.lab.history;

import java.util.List;

/**
 * Counts the keys with no deadline that were evicted, and the writes that a full cache refused. The history must hold
 * one read of each such key.
 *
 * @param isForbidden whether the policy promises to keep such keys
 */
public record EvictedKeys(boolean isForbidden) implements Check {
    /** The subject of samples that each count some refused writes. */
    public static final String REFUSED = "refused_writes";

    @Override
    public Findings judge(History history) {
        List<Event> reads =
                history.of(Event.Kind.READ).stream().filter(Event::isOk).toList();
        if (reads.isEmpty()) {
            throw new InconclusiveException("no lasting key was looked for");
        }
        List<Event> misses =
                reads.stream().filter(read -> read.value() == Event.NONE).toList();
        Findings findings = new Findings();
        if (isForbidden) {
            misses.forEach(miss -> findings.violation(miss, "a key with no deadline was evicted"));
        }
        return findings.figure("lasting_keys_lost", misses.size())
                .figure(
                        REFUSED,
                        history.of(Event.Kind.SAMPLE, REFUSED).stream()
                                .mapToLong(Event::value)
                                .sum());
    }
}
