package dev.ebb.lab.history;

import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Measures the longest time in which no write to some subject was acknowledged, though others may have been. */
public final class WriteGaps implements Check {
    @Override
    public Findings judge(History history) {
        List<Event> writes = history.of(Event.Kind.WRITE).stream()
                .sorted(Comparator.comparingLong(Event::endUs))
                .toList();
        Map<String, Long> gapStartsUs = new HashMap<>();
        long longestUs = 0;
        for (Event write : writes) {
            // A write that fails extends the gap too, so a gap that never ends is counted.
            long gapStartUs = gapStartsUs.computeIfAbsent(write.subject(), subject -> write.startUs());
            longestUs = Math.max(longestUs, write.endUs() - gapStartUs);
            if (write.isOk()) {
                gapStartsUs.put(write.subject(), write.endUs());
            }
        }
        return new Findings().figure("longest_gap_ms", longestUs / 1000);
    }
}
