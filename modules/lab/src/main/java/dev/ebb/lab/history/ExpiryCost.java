package dev.ebb.lab.history;

import java.util.List;

/**
 * Measures what a mass expiry costs after its deadline. The history has one lifetime, which stands for all the keys.
 */
public final class ExpiryCost implements Check {
    /** The subjects of its samples. */
    public static final String KEYS = "expiring_keys";

    public static final String MEMORY = "used_memory_kb";

    /** The CPU time since the previous sample, as a percentage of one core. */
    public static final String CPU = "cpu_percent";

    @Override
    public Findings judge(History history) {
        long deadlineUs = history.of(Event.Kind.LIFETIME).stream()
                .mapToLong(Event::endUs)
                .min()
                .orElse(Long.MAX_VALUE);
        long[] latenciesUs = history.of(Event.Kind.READ).stream()
                .filter(read -> read.endUs() > deadlineUs)
                .mapToLong(Event::durationUs)
                .sorted()
                .toArray();
        List<Event> keys = samples(history, KEYS, deadlineUs);
        List<Event> memory = samples(history, MEMORY, deadlineUs);
        if (latenciesUs.length == 0 || keys.isEmpty() || memory.isEmpty()) {
            throw new InconclusiveException("nothing was measured after the deadline");
        }
        Findings findings = new Findings()
                .figure("p99_read_us", latenciesUs[(latenciesUs.length * 99 - 1) / 100])
                .figure("slowest_read_us", latenciesUs[latenciesUs.length - 1]);
        samples(history, CPU, deadlineUs).stream()
                .mapToLong(Event::value)
                .max()
                .ifPresent(percent -> findings.figure("peak_cpu_percent", percent));
        findings.figure("keys_left", keys.get(keys.size() - 1).value())
                .figure("memory_left_kb", memory.get(memory.size() - 1).value());
        keys.stream()
                .filter(sample -> sample.value() == 0)
                .findFirst()
                .ifPresent(sample -> findings.figure("cleared_ms", (sample.endUs() - deadlineUs) / 1000));
        return findings;
    }

    private static List<Event> samples(History history, String measure, long afterUs) {
        return history.of(Event.Kind.SAMPLE, measure).stream()
                .filter(sample -> sample.endUs() > afterUs)
                .toList();
    }
}
