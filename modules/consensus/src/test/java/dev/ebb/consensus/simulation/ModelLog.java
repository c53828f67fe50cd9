package dev.ebb.consensus.simulation;

import static java.util.Objects.requireNonNullElse;

import dev.ebb.consensus.log.LogEntry;
import dev.ebb.consensus.log.SharedLog;
import dev.ebb.consensus.setup.PeerAddress;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What one node's Raft keeps on disk. Only the entries after {@link #syncedIndex} can be lost in a crash. */
final class ModelLog {
    /** It has either the bytes of a {@link LogEntry}, or a list of members. */
    record Entry(
            long term, @Nullable ByteBuffer bytes, @Nullable Voters voters) {}

    /** @param bytes what its file holds, unless that has been damaged */
    record Base(SharedLog.Checkpoint checkpoint, Voters voters, byte[] bytes) {}

    private final List<Entry> entries = new ArrayList<>();
    private final Voters founders;

    private @Nullable Base base;
    private Voters voters;
    private long syncedIndex = -1;
    private long term;
    private @Nullable PeerAddress vote;

    ModelLog(Voters founders) {
        this.founders = founders;
        voters = founders;
    }

    long term() {
        return term;
    }

    void enterTerm(long later) {
        term = later;
        vote = null;
    }

    /** Returns false if another has this term's vote. */
    boolean voteFor(PeerAddress candidate) {
        vote = requireNonNullElse(vote, candidate);
        return vote.equals(candidate);
    }

    @Nullable
    Base base() {
        return base;
    }

    long baseIndex() {
        return base == null ? -1 : base.checkpoint().index();
    }

    long lastIndex() {
        return baseIndex() + entries.size();
    }

    long syncedIndex() {
        return syncedIndex;
    }

    Entry get(long index) {
        return entries.get((int) (index - baseIndex() - 1));
    }

    /** Of an entry, or of the last one that the checkpoint stands for. */
    long termAt(long index) {
        if (index == baseIndex()) {
            return base == null ? 0 : base.checkpoint().term();
        }
        return get(index).term();
    }

    /** What the checkpoint stands for has committed, and so matches every leader's log. */
    boolean holds(long index, long entryTerm) {
        return index <= baseIndex() || (index <= lastIndex() && termAt(index) == entryTerm);
    }

    /** The latest list, committed or not. */
    Voters voters() {
        return voters;
    }

    Voters votersAt(long index) {
        for (long at = index; at > baseIndex(); at--) {
            if (get(at).voters() != null) {
                return get(at).voters();
            }
        }
        return base == null ? founders : base.voters();
    }

    void append(Entry entry) {
        entries.add(entry);
        voters = requireNonNullElse(entry.voters(), voters);
    }

    void noteSynced(long index) {
        syncedIndex = Math.max(syncedIndex, index);
    }

    void dropAfter(long index) {
        entries.subList((int) (index - baseIndex()), entries.size()).clear();
        syncedIndex = Math.min(syncedIndex, index);
        voters = votersAt(lastIndex());
    }

    /** Drops what a newer checkpoint stands for, and the rest too unless it follows on from that. */
    void rebase(Base newer) {
        long index = newer.checkpoint().index();
        boolean followsOn = holds(index, newer.checkpoint().term());
        entries.subList(0, followsOn ? (int) (index - baseIndex()) : entries.size())
                .clear();
        base = newer;
        syncedIndex = followsOn ? Math.max(syncedIndex, index) : index;
        voters = votersAt(lastIndex());
    }
}
