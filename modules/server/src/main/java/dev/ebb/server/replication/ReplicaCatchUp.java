package dev.ebb.server.replication;

import dev.ebb.base.time.Clock;
import dev.ebb.replication.Replication;
import dev.ebb.replication.setup.ReplicationSettings;
import dev.ebb.server.lifecycle.Shutdown;
import java.io.IOException;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The first step of a shutdown: lets the replicas catch up, so that none lacks an acknowledged write. PINGs stop
 * too, so the replicas end exactly at the offset of the last save, and a restart needs only a partial sync.
 */
final class ReplicaCatchUp implements Shutdown.Step {
    private static final Logger LOG = LoggerFactory.getLogger(ReplicaCatchUp.class);

    private record Pending(long offset, long deadlineMs, Consumer<@Nullable IOException> done) {}

    private final Replication replication;
    private final Shutdown shutdown;
    private final Clock clock;
    private final ReplicationSettings settings;
    private @Nullable Pending pending;

    ReplicaCatchUp(Replication replication, Shutdown shutdown, Clock clock, ReplicationSettings settings) {
        this.replication = replication;
        this.shutdown = shutdown;
        this.clock = clock;
        this.settings = settings;
    }

    @Override
    public void run(Set<Shutdown.Option> options, Consumer<@Nullable IOException> done) {
        if (options.contains(Shutdown.Option.NOW) || !isAnyBehind(replication.offset())) {
            done.accept(null);
            return;
        }
        pending = new Pending(replication.offset(), clock.monotonicMs() + settings.shutdownTimeoutMs(), done);
        replication.replicas().requestAcks();
    }

    /** Runs every turn, before replication's own. Returns whether it has let the shutdown go on. */
    boolean advance() {
        replication.replicas().holdPings(shutdown.isUnderWay());
        Pending current = pending;
        if (current == null) {
            return false;
        }
        if (shutdown.isUnderWay() && isAnyBehind(current.offset)) {
            if (clock.monotonicMs() < current.deadlineMs) {
                return false;
            }
            LOG.warn("Shutting down before every replica has caught up, after shutdown-timeout");
        }
        pending = null;
        current.done.accept(null);
        return true;
    }

    private boolean isAnyBehind(long offset) {
        return replication.replicas().all().stream().anyMatch(replica -> replica.isBehind(offset));
    }
}
