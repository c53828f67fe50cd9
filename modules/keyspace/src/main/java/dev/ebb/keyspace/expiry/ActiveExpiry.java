package dev.ebb.keyspace.expiry;

import dev.ebb.base.settings.Directives;
import dev.ebb.base.stats.Section;
import dev.ebb.base.stats.Statistics;
import dev.ebb.base.time.Chore;
import dev.ebb.keyspace.Keyspace;

/** Deletes expired keys and hash fields that nobody touches, by the chosen strategy and only on a primary. */
public final class ActiveExpiry implements Chore {
    private final Keyspace keyspace;
    private final ExpirySettings settings;
    private final PeriodicExpiry periodic;
    private final TimerExpiry timer;
    private final FieldExpiry fields;
    private boolean enabled = true;

    public ActiveExpiry(Keyspace keyspace, Directives directives, Statistics statistics) {
        this.keyspace = keyspace;
        settings = new ExpirySettings(directives);
        periodic = new PeriodicExpiry(keyspace, settings, statistics);
        timer = new TimerExpiry(keyspace, settings);
        fields = new FieldExpiry(keyspace, settings);
        statistics.add(Section.STATS, report -> new Overdue(keyspace).report(report));
        statistics.add(Section.SERVER, report -> report.field("hz", settings.hz.get()));
    }

    /** Off, it leaves expired keys to be found by look-ups, whatever the strategy. */
    public void setEnabled(boolean isEnabled) {
        enabled = isEnabled;
    }

    @Override
    public long run() {
        if (!enabled || !keyspace.rules().mayDelete() || keyspace.isCongested()) {
            return IDLE;
        }
        return switch (settings.strategy.get()) {
            case PERIODIC -> Math.min(periodic.run(), fields.runPeriodically());
            case TIMER -> Math.min(timer.run(), fields.run());
            case LAZY -> IDLE;
        };
    }
}
