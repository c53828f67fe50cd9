package dev.ebb.lab.history;

import java.util.List;

/** Measures how long an acknowledged write took, and how many the clients got through. */
public final class WriteCosts implements Check {
    @Override
    public Findings judge(History history) {
        List<Event> writes =
                history.of(Event.Kind.WRITE).stream().filter(Event::isOk).toList();
        if (writes.isEmpty()) {
            return new Findings();
        }
        long[] durationsUs =
                writes.stream().mapToLong(Event::durationUs).sorted().toArray();
        long spanUs = new History(writes).endUs() - writes.get(0).startUs();
        return new Findings()
                .figure("median_write_us", durationsUs[durationsUs.length / 2])
                .figure("writes_per_second", writes.size() * 1_000_000L / Math.max(1, spanUs));
    }
}
