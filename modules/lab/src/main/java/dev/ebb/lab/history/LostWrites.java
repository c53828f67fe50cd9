package dev.ebb.lab.history;

import java.time.Duration;
import java.util.List;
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
        lost.stream()
                .filter(write -> faults.stream().noneMatch(fault -> excuses(fault, write)))
                .forEach(write -> findings.violation(write, LOST));
        history.of(Event.Kind.FOUND).stream()
                .filter(event -> !possible.contains(event.value()))
                .forEach(event -> findings.violation(event, "a value was served that nobody had written"));
        return findings.figure("acknowledged", acknowledged.size())
                .figure("lost", lost.size())
                .figure("unknown", count(writes, Event.Outcome.UNKNOWN))
                .figure("refused", count(writes, Event.Outcome.REFUSED));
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
