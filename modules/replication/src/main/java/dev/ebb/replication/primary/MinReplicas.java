package dev.ebb.replication.primary;

import dev.ebb.base.settings.Directive;
import dev.ebb.base.settings.Directives;
import dev.ebb.base.stats.Report;

/** How many replicas must be in touch for a primary to take writes. It bounds what an isolated primary can lose. */
public final class MinReplicas {
    private final Replicas replicas;
    private final Directive<Integer> minimum;
    private final Directive<Integer> maxLagSeconds;

    public MinReplicas(Replicas replicas, Directives directives) {
        this.replicas = replicas;
        minimum = directives
                .integer(
                        "min-replicas-to-write",
                        0,
                        0,
                        Integer.MAX_VALUE,
                        "A primary answers writes with NOREPLICAS while fewer replicas are within `min-replicas-max-lag`.")
                .alias("min-slaves-to-write");
        maxLagSeconds = directives
                .integer(
                        "min-replicas-max-lag",
                        10,
                        0,
                        Integer.MAX_VALUE,
                        "The seconds for which a silent replica still counts for `min-replicas-to-write`. 0 turns that check off.")
                .alias("min-slaves-max-lag");
    }

    public boolean isMissing() {
        return isRequired() && countGood() < minimum.get();
    }

    public void report(Report report) {
        if (isRequired()) {
            report.field("min_slaves_good_slaves", countGood());
        }
    }

    private boolean isRequired() {
        return minimum.get() > 0 && maxLagSeconds.get() > 0;
    }

    private int countGood() {
        return replicas.countHeardWithin(maxLagSeconds.get());
    }
}
