package dev.ebb.lab.history;

import java.util.List;

/** Measures, for each fault, the time until a write that began after it was acknowledged. */
public final class Outages implements Check {
    @Override
    public Findings judge(History history) {
        List<Event> writes =
                history.of(Event.Kind.WRITE).stream().filter(Event::isOk).toList();
        long[] outagesMs = history.of(Event.Kind.FAULT).stream()
                .mapToLong(fault -> outageUs(fault, writes) / 1000)
                .sorted()
                .toArray();
        if (outagesMs.length == 0) {
            throw new InconclusiveException("no fault was injected");
        }
        return new Findings()
                .figure("median_outage_ms", outagesMs[outagesMs.length / 2])
                .figure("longest_outage_ms", outagesMs[outagesMs.length - 1]);
    }

    private static long outageUs(Event fault, List<Event> writes) {
        return writes.stream()
                .filter(write -> write.startUs() > fault.startUs())
                .mapToLong(write -> write.endUs() - fault.startUs())
                .min()
                .orElseThrow(() -> new InconclusiveException("writes never resumed"));
    }
}
