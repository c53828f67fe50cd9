package dev.ebb.lab.judge;

import static java.util.Objects.requireNonNull;

import dev.ebb.lab.history.Event;
import dev.ebb.lab.history.History;
import dev.ebb.lab.history.Linearizability;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;

/** Hands a key whose values never repeat to the drills' {@link Linearizability} test, which needs no search. */
final class UniqueValues {
    private UniqueValues() {}

    static List<Operation> staleReads(KeyHistory history) {
        if (history.writes().isEmpty() || history.reads().isEmpty()) {
            return List.of();
        }
        long originUs = Math.min(
                history.writes().get(0).startUs(), history.reads().get(0).startUs());
        Map<String, Long> numbers = new HashMap<>(Map.of(Operation.MISSING, Event.NONE));
        IdentityHashMap<Event, Operation> operations = new IdentityHashMap<>();
        List<Event> events = new ArrayList<>();
        for (List<Operation> ofOneKind : List.of(history.writes(), history.reads())) {
            for (Operation each : ofOneKind) {
                long number = numbers.computeIfAbsent(each.value(), value -> (long) numbers.size());
                long startUs = each.startUs() - originUs;
                long endUs = each.endUs() - originUs;
                Event event = new Event(each.client(), each.kind(), each.key(), number, startUs, endUs, each.outcome());
                events.add(event);
                operations.put(event, each);
            }
        }
        return new Linearizability()
                .judge(new History(events)).violations().stream()
                        .map(violation -> requireNonNull(operations.get(violation.event())))
                        .toList();
    }
}
