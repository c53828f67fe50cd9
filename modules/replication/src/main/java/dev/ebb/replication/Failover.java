package dev.ebb.replication;

import dev.ebb.base.stats.Section;
import dev.ebb.base.stats.Statistics;
import dev.ebb.base.time.Clock;
import dev.ebb.replication.history.StreamPosition;
import dev.ebb.replication.link.Address;
import dev.ebb.replication.primary.Replica;
import dev.ebb.replication.replica.Takeover;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * FAILOVER: a primary's planned change of places with one of its replicas. Both sides of it are here.
 *
 * <pre>
 * NONE --begin--> WAITING_FOR_SYNC --a replica has the whole stream--> IN_PROGRESS --it takes over--> NONE
 *                  | time-out, ABORT, or no sound replica               | it refuses, or ABORT
 *                  +--> NONE, still the primary                         +--> NONE, the primary again
 * </pre>
 *
 * <p>Writes are paused in every state but {@code NONE}, so the stream has an end that a replica can reach. The primary
 * steps down before it asks the replica to step up, so the two never both take writes.
 */
public final class Failover {
    private static final Logger LOG = LoggerFactory.getLogger(Failover.class);

    /** What a failover asks of the server's clients. */
    public interface ClientControl {
        /** Holds every write back, expiry and eviction included. */
        void pauseWrites();

        void resumeWrites();

        /** Ends the waits that only a primary can satisfy, such as WAIT and BLPOP. */
        void demoted();
    }

    /**
     * @param target null for the first replica to catch up
     * @param timeoutMs for catching up; 0 waits for ever
     * @param isForced whether the time-out hands over to the target anyway
     */
    public record Plan(@Nullable Address target, long timeoutMs, boolean isForced) {}

    private enum State {
        NONE("no-failover"),
        WAITING_FOR_SYNC("waiting-for-sync"),
        IN_PROGRESS("failover-in-progress");

        private final String word;

        State(String word) {
            this.word = word;
        }
    }

    private final Replication replication;
    private final ClientControl clients;
    private final Clock clock;
    private State state = State.NONE;
    private Plan plan = new Plan(null, 0, false);
    private long startedMs;

    public Failover(Replication replication, ClientControl clients, Clock clock, Statistics statistics) {
        this.replication = replication;
        this.clients = clients;
        this.clock = clock;
        statistics.add(Section.REPLICATION, report -> report.field("master_failover_state", state.word));
    }

    public boolean isUnderWay() {
        return state != State.NONE;
    }

    /** Only a primary with no failover under way may begin one. */
    public void begin(Plan wanted) {
        if (isUnderWay() || replication.primary() != null) {
            throw new IllegalStateException("a failover cannot begin on a replica, or during another");
        }
        LOG.info("Failing over to {}", wanted.target == null ? "the first replica to catch up" : wanted.target);
        plan = wanted;
        state = State.WAITING_FOR_SYNC;
        startedMs = clock.monotonicMs();
        clients.pauseWrites();
        if (caughtUp(candidates()) == null) {
            replication.replicas().requestAcks();
        }
    }

    /** Goes on as the primary. */
    public void abort(String cause) {
        LOG.warn("The failover is given up: {}", cause);
        replication.promote();
        end();
    }

    /** Runs every turn, before {@link Replication#run()}. Returns whether it has let the writes go on. */
    public boolean advance() {
        if (state == State.NONE) {
            return false;
        }
        if (state == State.WAITING_FOR_SYNC) {
            awaitReplica();
        } else if (replication.takeover() == Takeover.ACCEPTED) {
            LOG.info("The failover to {} is done", replication.primary());
            end();
        } else if (replication.takeover() == Takeover.REFUSED) {
            abort("the replica refused to take over: " + replication.lastLinkFailure());
        }
        return state == State.NONE;
    }

    /**
     * The replica's side: answers PSYNC FAILOVER by becoming the primary.
     *
     * @param primary where the server that asks stands
     * @return the reason for a refusal, or null
     */
    public @Nullable String takeOverFrom(@Nullable StreamPosition primary) {
        if (replication.primary() == null) {
            // A primary that missed the answer asks again. If it were refused now, there would be two primaries.
            return primary != null && replication.hasBranchedFrom(primary)
                    ? null
                    : "PSYNC FAILOVER can't be sent to a master.";
        }
        if (primary == null || !primary.id().equals(replication.id())) {
            return "PSYNC FAILOVER replid must match my replid.";
        }
        if (isUnderWay()) {
            return "PSYNC FAILOVER can't be sent to a server that is failing over.";
        }
        if (!replication.skippedCommands().isEmpty()) {
            LOG.warn(
                    "Refusing to take over from the primary, since this replica has skipped {}",
                    replication.skippedCommands());
            return "PSYNC FAILOVER refused: this replica's data is incomplete, since it has skipped "
                    + replication.skippedCommands();
        }
        replication.promote();
        return null;
    }

    private void awaitReplica() {
        List<Replica> candidates = candidates();
        if (!candidates.isEmpty() && candidates.stream().allMatch(Replica::hasSkippedCommands)) {
            abort("the data of " + candidates + " is incomplete, since commands were skipped there");
            return;
        }
        Address successor = caughtUp(candidates);
        boolean timedOut = plan.timeoutMs > 0 && clock.monotonicMs() - startedMs >= plan.timeoutMs;
        if (successor == null && timedOut && plan.isForced) {
            LOG.warn("Forcing the failover to {}, which has not acknowledged every write", plan.target);
            successor = plan.target;
        }
        if (successor != null) {
            state = State.IN_PROGRESS;
            replication.handOverTo(successor);
            clients.demoted();
        } else if (timedOut) {
            abort("no replica caught up in time");
        }
    }

    /** The replicas that the plan allows, and that take connections. */
    private List<Replica> candidates() {
        return replication.replicas().all().stream()
                .filter(replica -> replica.capabilities()
                        .address()
                        .filter(address -> plan.target == null || plan.target.equals(address))
                        .isPresent())
                .toList();
    }

    private @Nullable Address caughtUp(List<Replica> candidates) {
        return candidates.stream()
                .filter(replica -> replica.hasAcknowledged(replication.offset()) && !replica.hasSkippedCommands())
                .flatMap(replica -> replica.capabilities().address().stream())
                .findFirst()
                .orElse(null);
    }

    private void end() {
        state = State.NONE;
        clients.resumeWrites();
    }
}
