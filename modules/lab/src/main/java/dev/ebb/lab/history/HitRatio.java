package dev.ebb.lab.history;

/** Measures a cache's hit ratio on a trace, from samples that each count the hits of a thousand requests. */
public record HitRatio(String trace) implements Check {
    public static final int REQUESTS_PER_SAMPLE = 1000;

    /** The subject of its samples. */
    public String measure() {
        return trace + "_hits_per_1000";
    }

    @Override
    public Findings judge(History history) {
        double perThousand = history.of(Event.Kind.SAMPLE, measure()).stream()
                .mapToLong(Event::value)
                .average()
                .orElseThrow(() -> new InconclusiveException("the trace " + trace + " was not played"));
        return new Findings().figure(trace + "_hit_percent", Math.round(perThousand) / 10.0);
    }
}
