package dev.ebb.replication.primary;

import dev.ebb.base.stats.Report;
import dev.ebb.replication.setup.ReplicationSettings;

/** How many replicas must be in touch for a primary to take writes. It bounds what an isolated primary can lose. */
public final class MinReplicas {
    private final Replicas replicas;
    private final ReplicationSettings settings;

    public MinReplicas(Replicas replicas, ReplicationSettings settings) {
        this.replicas = replicas;
        this.settings = settings;
    }

    public boolean isMissing() {
        return isRequired() && countGood() < settings.minReplicas();
    }

    public void report(Report report) {
        if (isRequired()) {
            report.field("min_slaves_good_slaves", countGood());
        }
    }

    private boolean isRequired() {
        return settings.minReplicas() > 0 && settings.maxLagSeconds() > 0;
    }

    private int countGood() {
        return replicas.countHeardWithin(settings.maxLagSeconds());
    }
}
