package dev.ebb.server.replication;

import dev.ebb.base.stats.Report;
import dev.ebb.base.time.Clock;
import dev.ebb.commands.Pauses;
import dev.ebb.replication.Replication;
import dev.ebb.replication.link.Address;
import dev.ebb.replication.replica.Takeover;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A primary's planned change of places with a replica: it holds writes, waits until the replica has all of the stream,
 * follows it, and tells it to take over. It steps down before the other steps up, so the two never both take writes.
 */
final class Failover {
    private static final Logger LOG = LoggerFactory.getLogger(Failover.class);

    /**
     * @param target null for the first replica to catch up
     * @param timeoutMs for catching up; 0 waits for ever
     * @param isForced whether the time-out hands over to the target anyway
     */
    record Plan(@Nullable Address target, long timeoutMs, boolean isForced) {}

    private final Replication replication;
    private final Pauses pauses;
    private final Clock clock;
    private final Runnable onDemotion;
    private @Nullable Plan plan;
    private long startedMs;

    Failover(Replication replication, Pauses pauses, Clock clock, Runnable onDemotion) {
        this.replication = replication;
        this.pauses = pauses;
        this.clock = clock;
        this.onDemotion = onDemotion;
    }

    boolean isUnderWay() {
        return plan != null;
    }

    void begin(Plan wanted) {
        LOG.info("Failing over to {}", wanted.target == null ? "the first replica to catch up" : wanted.target);
        plan = wanted;
        startedMs = clock.monotonicMs();
        pauses.set(this, Pauses.Scope.WRITES);
        if (caughtUp(wanted) == null) {
            replication.replicas().requestAcks();
        }
    }

    /** Goes on as the primary. */
    void abort(String cause) {
        LOG.warn("The failover is given up: {}", cause);
        replication.promote();
        end();
    }

    /** Runs every turn, before replication's own. Returns whether it has let the writes go on. */
    boolean advance() {
        if (plan == null) {
            return false;
        }
        if (!hasSteppedDown()) {
            awaitReplica(plan);
        } else if (replication.takeover() == Takeover.ACCEPTED) {
            LOG.info("The failover to {} is done", replication.primary());
            end();
        } else if (replication.takeover() == Takeover.REFUSED) {
            abort("the replica refused to take over");
        }
        return plan == null;
    }

    void report(Report report) {
        String stage = hasSteppedDown() ? "failover-in-progress" : "waiting-for-sync";
        report.field("master_failover_state", isUnderWay() ? stage : "no-failover");
    }

    private void awaitReplica(Plan current) {
        Address successor = caughtUp(current);
        boolean timedOut = current.timeoutMs > 0 && clock.monotonicMs() - startedMs >= current.timeoutMs;
        if (successor == null && timedOut && current.isForced) {
            LOG.warn("Forcing the failover to {}, which has not acknowledged every write", current.target);
            successor = current.target;
        }
        if (successor != null) {
            replication.handOverTo(successor);
            onDemotion.run();
        } else if (timedOut) {
            abort("no replica caught up in time");
        }
    }

    private @Nullable Address caughtUp(Plan current) {
        return replication.replicas().all().stream()
                .filter(replica -> replica.hasAcknowledged(replication.offset()))
                .flatMap(replica -> replica.introduction().address().stream())
                .filter(address -> current.target == null || current.target.equals(address))
                .findFirst()
                .orElse(null);
    }

    private boolean hasSteppedDown() {
        return replication.primary() != null;
    }

    private void end() {
        plan = null;
        pauses.set(this, Pauses.Scope.NONE);
    }
}
