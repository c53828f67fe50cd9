package dev.ebb.consensus.ratis;

import dev.ebb.consensus.raft.RaftStatus;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.time.Duration;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.apache.ratis.server.DivisionInfo;
import org.apache.ratis.server.RaftServer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A thread that polls Ratis, to make up for what it does late or does not report. It starts elections on time, ends
 * joins that have stalled, makes a leader with a hung disk step down, and wakes the server when the term or the leader
 * changes. It waits for neither disk nor network.
 */
final class RaftTimer implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(RaftTimer.class);
    private static final long TICK_MS = 20;

    /** A new leader's first sync makes a new file, and a slow disk must not keep every leader from starting. */
    private static final long STALL_MARGIN_MS = 2000;

    private final ScheduledExecutorService thread =
            Executors.newSingleThreadScheduledExecutor(new DefaultThreadFactory("ebb-raft-timer", true));
    private final Supplier<RaftServer.@Nullable Division> division;
    private final DivisionView view;
    private final RatisTransport transport;
    private final Candidacy candidacy;
    private final long maxStallMs;
    private final Runnable stepDown;
    private final Runnable onNews;
    private long abandonedTerm;
    private RaftStatus announced = RaftStatus.OUTSIDE;

    RaftTimer(
            Supplier<RaftServer.@Nullable Division> division,
            DivisionView view,
            RatisTransport transport,
            Executor errands,
            Duration electionTimeout,
            Runnable stepDown,
            Runnable onNews) {
        this.division = division;
        this.view = view;
        this.transport = transport;
        candidacy = new Candidacy(new PreVotes(errands), electionTimeout);
        maxStallMs = 2 * electionTimeout.toMillis() + STALL_MARGIN_MS;
        this.stepDown = stepDown;
        this.onNews = onNews;
    }

    @SuppressWarnings("FutureReturnValueIgnored") // It runs until it is closed.
    void start() {
        thread.scheduleWithFixedDelay(this::tick, 0, TICK_MS, TimeUnit.MILLISECONDS);
    }

    @Override
    public void close() {
        thread.shutdownNow();
    }

    private void tick() {
        RaftServer.Division own = division.get();
        try {
            announceChange();
            if (own != null && own.getInfo().isAlive()) {
                candidacy.check(own, DivisionView.nowMs());
                transport.feeds().forEach(FollowerFeed::reviewJoin);
                stepDownIfTrapped(own.getInfo());
            }
        } catch (RuntimeException | OutOfMemoryError e) {
            // A division that is being closed refuses questions. One failed tick must not be the last in any case.
            if (!thread.isShutdown() && (own == null || own.getInfo().isAlive())) {
                LOG.warn("Cannot look after Raft: {}", e.toString());
            }
        }
    }

    /**
     * A leader whose disk hangs commits nothing, and so hands over. But Ratis refuses that until the leader's first entry
     * has committed, and during a change of members. Then all that is left is to step down.
     */
    private void stepDownIfTrapped(DivisionInfo info) {
        long term = info.getCurrentTerm();
        if (!info.isLeader() || term == abandonedTerm || view.stalledMs() <= maxStallMs) {
            return;
        }
        if (!info.isLeaderReady()
                || view.isChangingMembers()
                || transport.feeds().stream().anyMatch(FollowerFeed::isBeingAdded)) {
            LOG.warn("Stepping down, as this node's disk has stalled at a time when it cannot hand over");
            abandonedTerm = term;
            stepDown.run();
        }
    }

    /** Ratis tells the state machine of a new leader, but not of a new term, nor of a leader that is gone. */
    private void announceChange() {
        RaftStatus status = view.status();
        if (!status.equals(announced)) {
            announced = status;
            onNews.run();
        }
    }
}
