package dev.ebb.lab.judge;

import java.util.List;

/** Judges the reads of each key. */
final class Registers {
    /** Adds the key's violations, and returns whether it could decide. */
    boolean judge(KeyHistory history, List<Anomaly> anomalies) {
        if (history.reads().isEmpty()) {
            return true;
        }
        ReadSources sources = new ReadSources(history);
        KeyHistory rest = history.withReads(sources.explainableReads());
        if (rest.hasUniqueValues()) {
            UniqueValues.staleReads(rest).forEach(sources::blame);
        }
        anomalies.addAll(sources.anomalies());
        return rest.hasUniqueValues();
    }
}
