package dev.ebb.sharding.control;

import static java.util.Objects.requireNonNull;

import dev.ebb.base.time.Chore;
import dev.ebb.base.time.Clock;
import dev.ebb.consensus.raft.Failures;
import dev.ebb.consensus.setup.PeerAddress;
import dev.ebb.sharding.context.ShardContext;
import dev.ebb.sharding.directory.Announcement;
import dev.ebb.sharding.links.RefusedCall;
import dev.ebb.sharding.links.Subject;
import dev.ebb.sharding.map.Job;
import dev.ebb.sharding.map.Line;
import dev.ebb.sharding.map.Move;
import dev.ebb.sharding.map.Shard;
import dev.ebb.sharding.map.ShardMap;
import dev.ebb.sharding.moves.MoveReport;
import dev.ebb.sharding.state.MovePhase;
import dev.ebb.sharding.state.Tenure;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Runs the map's job, on the leader of shard 0. It plans one move at a time, and polls the source until the source has
 * released the slots or aborted. After a release it makes sure that the target has taken them over. Then it records the
 * outcome in the map.
 *
 * <p>It decides nothing about ownership, and keeps no state outside the map, so the next leader of shard 0 simply
 * carries on.
 */
public final class Coordinator {
    private static final Logger LOG = LoggerFactory.getLogger(Coordinator.class);

    /** The longest pause between two questions to a source that is at work. Small moves end sooner. */
    private static final long LONGEST_POLL_MS = 100;

    private static final int RETRIES_PER_TIMEOUT = 4;

    private final ShardContext context;
    private final Tenure tenure;
    private boolean isAsking;
    private long nextStepMs = Long.MIN_VALUE;
    private long nextReviewMs = Long.MIN_VALUE;
    private long pollMs;

    /** Why the running move makes no progress, if it is for want of an answer. */
    private String obstacle = "";

    public Coordinator(ShardContext context, Tenure tenure) {
        this.context = context;
        this.tenure = tenure;
    }

    public String obstacle() {
        return obstacle;
    }

    /** Returns the nanoseconds until it wants another turn. */
    public long advance() {
        if (!tenure.record().keepsMap() || !tenure.isSettled()) {
            return Chore.IDLE;
        }
        ShardMap map = tenure.record().map();
        long nowMs = context.nowMs();
        if (nowMs >= nextReviewMs) {
            nextReviewMs = nowMs + context.timeout().toMillis();
            if (reviewMembers(map)) {
                return Chore.IDLE;
            }
        }
        if (isAsking || !map.isBusy()) {
            return Chore.IDLE;
        }
        if (nowMs < nextStepMs) {
            return (nextStepMs - nowMs) * Clock.NANOS_PER_MILLI;
        }
        Job job = requireNonNull(map.job());
        Move move = map.move();
        if (move == null) {
            pollMs = 1;
            change(map.nextMoveOf(job).map(next -> map.with(next, job)).orElseGet(() -> map.finishing(job)));
        } else {
            ask(move, job.isRunning());
        }
        return Chore.IDLE;
    }

    void change(ShardMap next) {
        tenure.change(tenure.record().withMap(next));
    }

    /**
     * Copies one shard's announced members into the map, if they differ from the map's. Returns whether it has changed
     * the map.
     */
    private boolean reviewMembers(ShardMap map) {
        for (Shard shard : map.shards()) {
            List<PeerAddress> members = context.directory()
                    .latest(shard.id())
                    .map(Announcement::members)
                    .orElse(shard.members());
            if (!members.equals(shard.members())) {
                change(map.withMembers(shard.id(), members));
                return true;
            }
        }
        return false;
    }

    @SuppressWarnings("FutureReturnValueIgnored") // The callback takes both outcomes.
    private void ask(Move move, boolean isWanted) {
        isAsking = true;
        context.callLeader(move.source(), Subject.EXPORT, Line.of(move).add(isWanted))
                .thenApply(MoveReport::read)
                .thenCompose(report ->
                        report.phase() == MovePhase.RELEASED ? settle(move) : CompletableFuture.completedFuture(report))
                .thenAccept(report -> take(move, report))
                .whenComplete((taken, failure) -> {
                    isAsking = false;
                    obstacle = failure == null ? "" : "a shard does not answer: " + Failures.reason(failure);
                    if (failure != null) {
                        backOff();
                    }
                });
    }

    private CompletableFuture<MoveReport> settle(Move move) {
        return context.callLeader(move.target(), Subject.SETTLE, Line.of(move).add(MovePhase.RELEASED))
                .thenApply(MoveReport::read)
                .thenApply(report -> {
                    if (report.phase() != MovePhase.OWNED) {
                        throw new RefusedCall("the source has released the slots, and the target's log lacks them");
                    }
                    return report;
                });
    }

    private void take(Move move, MoveReport report) {
        ShardMap map = tenure.record().map();
        if (tenure.isOver() || context.pausesAll() || !move.equals(map.move())) {
            return;
        }
        Job job = requireNonNull(map.job());
        if (report.phase() == MovePhase.OWNED) {
            change(map.completing(move, job.in(job.state(), "")));
            LOG.info("Move {} has given slots {} to their new shard", move.number(), move.slots());
        } else if (report.phase() == MovePhase.ABORTED) {
            Job.State state = job.isRunning() && report.isFinal() ? Job.State.FAILED : job.state();
            change(map.with(null, job.in(state, report.problem())));
            LOG.warn("Move {} was aborted, as {}", move.number(), report.problem());
            backOff();
        } else {
            pollMs = Math.min(LONGEST_POLL_MS, 2 * pollMs + 1);
            nextStepMs = context.nowMs() + pollMs;
        }
    }

    private void backOff() {
        nextStepMs = context.nowMs() + context.timeout().toMillis() / RETRIES_PER_TIMEOUT;
    }
}
