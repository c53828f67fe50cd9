package dev.ebb.lab.history;

import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Every acknowledged write must be found at the end, and nothing may be found that no client wrote. Each write has a
 * unique value.
 */
public final class LostWrites implements Check {
    public static final String LOST = "an acknowledged write was lost";

    private final Duration excusedAroundFault;

    public LostWrites() {
        this(Duration.ZERO);
    }

    /** For a remedy that only bounds the loss: writes within so long of the start of a fault are counted, but excused. */
    public LostWrites(Duration excusedAroundFault) {
        this.excusedAroundFault = excusedAroundFault;
    }

    @Override
    public Findings judge(History history) {
        List<Event> writes = history.of(Event.Kind.WRITE);
        List<Event> acknowledged = writes.stream().filter(Event::isOk).toList();
        if (acknowledged.isEmpty()) {
            throw new InconclusiveException("no write was acknowledged");
        }
        Set<Long> found = valuesOf(history.of(Event.Kind.FOUND).stream());
        List<Event> lost = acknowledged.stream()
                .filter(write -> !found.contains(write.value()))
                .toList();
        Set<Long> possible = valuesOf(writes.stream().filter(write -> write.outcome() != Event.Outcome.REFUSED));

        Findings findings = new Findings();
        List<Event> faults = history.of(Event.Kind.FAULT);
        for (Event write : lost) {
            if (faults.stream().anyMatch(fault -> excuses(fault, write))) {
                findings.excuse(write, LOST + ", within the bound");
            } else {
                findings.violation(write, LOST);
            }
        }
        if (!excusedAroundFault.isZero()) {
            findings.limit(bounded(lost.size(), acknowledged.size()));
        }
        history.of(Event.Kind.FOUND).stream()
                .filter(event -> !possible.contains(event.value()))
                .forEach(event -> findings.violation(event, "a value was served that nobody had written"));
        return findings.figure("acknowledged", acknowledged.size())
                .figure("lost", lost.size())
                .figure("unknown", count(writes, Event.Outcome.UNKNOWN))
                .figure("refused", count(writes, Event.Outcome.REFUSED));
    }

    /** A run that happens to lose nothing does not make such a remedy safe. */
    private String bounded(int lost, int acknowledged) {
        String words = lost == 0
                ? "bounded: %,d of %,d acknowledged writes were lost this time, but any within %,d ms of a fault can be"
                : "bounded: %,d of %,d acknowledged writes were lost, all within %,d ms of a fault";
        return String.format(Locale.ROOT, words, lost, acknowledged, excusedAroundFault.toMillis());
    }

    private boolean excuses(Event fault, Event write) {
        return Math.abs(write.endUs() - fault.startUs()) < excusedAroundFault.toNanos() / 1000;
    }

    private static long count(List<Event> writes, Event.Outcome outcome) {
        return writes.stream().filter(write -> write.outcome() == outcome).count();
    }

    private static Set<Long> valuesOf(Stream<Event> events) {
        return events.map(Event::value).collect(Collectors.toSet());
    }
}
