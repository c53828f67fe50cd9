package dev.ebb.lab.history;

import java.util.Comparator;
import java.util.List;

/** The events of one run, in the order that they began. */
public record History(List<Event> events) {
    public History {
        events =
                events.stream().sorted(Comparator.comparingLong(Event::startUs)).toList();
    }

    public List<Event> of(Event.Kind kind) {
        return events.stream().filter(event -> event.kind() == kind).toList();
    }

    public List<Event> of(Event.Kind kind, String subject) {
        return of(kind).stream()
                .filter(event -> event.subject().equals(subject))
                .toList();
    }

    public long endUs() {
        return events.stream().mapToLong(Event::endUs).max().orElse(0);
    }
}
