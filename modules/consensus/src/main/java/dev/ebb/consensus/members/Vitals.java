package dev.ebb.consensus.members;

import dev.ebb.base.time.Clock;
import dev.ebb.consensus.log.LogEntry;
import dev.ebb.consensus.raft.Raft;
import java.time.Duration;

/** How this member is doing. The server's thread notes that in every turn, so other threads can tell when it is stuck. */
public final class Vitals {
    private final String name;
    private final int databases;
    private final Raft raft;
    private final Clock clock;
    private final long electionMs;
    private volatile long lastTurnMs;
    private volatile Fitness dataFitness = Fitness.LOADING;
    private volatile long appliedIndex = -1;
    private volatile long lastLedTerm;
    private volatile boolean serves;

    public Vitals(String name, int databases, Raft raft, Clock clock, Duration electionTimeout) {
        this.name = name;
        this.databases = databases;
        this.raft = raft;
        this.clock = clock;
        electionMs = electionTimeout.toMillis();
        lastTurnMs = clock.monotonicMs();
    }

    /** @param fitness as far as the server's thread can tell */
    public void noteTurn(Fitness fitness, long applied) {
        dataFitness = fitness;
        appliedIndex = applied;
        lastTurnMs = clock.monotonicMs();
    }

    public void noteServing(long term) {
        serves = true;
        lastLedTerm = term;
    }

    public void noteFollowing() {
        serves = false;
    }

    /** Whether it serves clients as the leader. */
    public boolean serves() {
        return serves;
    }

    /**
     * Whether this node has served as the leader in this term, and has stopped. It never serves in the term again: it
     * cannot know which of its last entries reached the log, and so which sequence number comes next.
     */
    public boolean hasSpent(long term) {
        return lastLedTerm == term && !serves;
    }

    /** The time since the server's thread last had a turn. */
    public long stuckMs() {
        return clock.monotonicMs() - lastTurnMs;
    }

    public Fitness fitness() {
        if (raft.stalledMs() > 2 * electionMs) {
            return Fitness.DISK_STALLED;
        }
        return stuckMs() > electionMs / 2 ? Fitness.BUSY : dataFitness;
    }

    public MemberReport report() {
        return new MemberReport(
                name,
                LogEntry.NEWEST_FORMAT,
                fitness(),
                raft.status().term(),
                serves,
                raft.committedIndex(),
                appliedIndex,
                databases,
                raft.hasDamagedFolder(),
                raft.followers());
    }
}
