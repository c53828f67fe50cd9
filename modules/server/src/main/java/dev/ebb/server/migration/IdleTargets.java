package dev.ebb.server.migration;

import dev.ebb.base.bytes.Slice;
import dev.ebb.base.stats.Section;
import dev.ebb.base.stats.Statistics;
import dev.ebb.base.time.Chore;
import dev.ebb.base.time.Clock;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Connections that are kept for a while after MIGRATE, so that moving keys one by one doesn't use up the local ports.
 * One is reused only with the credentials that it was opened with.
 */
public final class IdleTargets implements Chore, AutoCloseable {
    private static final int MAX_KEPT = 64;
    private static final long KEPT_NANOS = 10_000 * Clock.NANOS_PER_MILLI;

    record Route(String host, long port, List<Slice> credentials) {}

    private record Idle(MigrationTarget target, long untilNanos) {}

    /** Oldest first. */
    private final Map<Route, Idle> kept = new LinkedHashMap<>();

    private final Clock clock;

    public IdleTargets(Clock clock, Statistics statistics) {
        this.clock = clock;
        statistics.add(Section.STATS, report -> report.field("migrate_cached_sockets", kept.size()));
    }

    /** Hands over a connection that still looks usable, if there is one. */
    @Nullable
    MigrationTarget take(Route route) {
        Idle idle = kept.remove(route);
        if (idle == null) {
            return null;
        }
        if (!idle.target.isQuiet()) {
            idle.target.close();
            return null;
        }
        return idle.target;
    }

    /** Takes a connection on which every request has been answered. */
    void keep(Route route, MigrationTarget target) {
        if (kept.size() == MAX_KEPT) {
            closeOldest();
        }
        kept.put(route, new Idle(target, clock.nanos() + KEPT_NANOS));
    }

    @Override
    public long run() {
        while (!kept.isEmpty()) {
            long leftNanos = kept.values().iterator().next().untilNanos - clock.nanos();
            if (leftNanos > 0) {
                return leftNanos;
            }
            closeOldest();
        }
        return IDLE;
    }

    @Override
    public void close() {
        while (!kept.isEmpty()) {
            closeOldest();
        }
    }

    private void closeOldest() {
        Iterator<Idle> oldestFirst = kept.values().iterator();
        oldestFirst.next().target.close();
        oldestFirst.remove();
    }
}
