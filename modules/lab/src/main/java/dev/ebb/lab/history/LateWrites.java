package dev.ebb.lab.history;

import java.util.List;

/**
 * Once a resource has accepted a write, it must accept none with a lower fencing token. A write's value is its token.
 */
public record LateWrites(String resource) implements Check {
    @Override
    public Findings judge(History history) {
        List<Event> writes = history.of(Event.Kind.WRITE, resource);
        List<Event> late = writes.stream()
                .filter(write -> write.outcome() != Event.Outcome.UNKNOWN)
                .filter(write -> writes.stream()
                        .anyMatch(other ->
                                other.isOk() && other.endUs() <= write.startUs() && other.value() > write.value()))
                .toList();
        if (late.isEmpty()) {
            throw new InconclusiveException("no holder wrote after its successor had");
        }
        Findings findings = new Findings();
        late.stream()
                .filter(Event::isOk)
                .forEach(write -> findings.violation(write, "an old holder overwrote a newer one's work"));
        return findings.figure("late_writes", late.size());
    }
}
