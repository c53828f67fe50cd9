package dev.ebb.lab.history;

import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** Counts the keys that were still served when the drill ended. For these, the stale time is only a lower bound. */
public final class StillServed implements Check {
    @Override
    public Findings judge(History history) {
        List<Event> reads =
                history.of(Event.Kind.READ).stream().filter(Event::isOk).toList();
        if (reads.stream().allMatch(read -> read.value() == Event.NONE)) {
            throw new InconclusiveException("no key was ever found, even before its deadline");
        }
        Map<String, Long> lastValues =
                reads.stream().collect(Collectors.toMap(Event::subject, Event::value, (earlier, later) -> later));
        return new Findings()
                .figure(
                        "still_served",
                        lastValues.values().stream()
                                .filter(value -> value != Event.NONE)
                                .count());
    }
}
