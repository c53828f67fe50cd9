package dev.ebb.consensus.ratis;

import dev.ebb.consensus.raft.RaftStatus;
import dev.ebb.consensus.setup.PeerAddress;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.apache.ratis.protocol.RaftPeerId;
import org.apache.ratis.server.DivisionInfo;
import org.apache.ratis.server.RaftConfiguration;
import org.apache.ratis.server.RaftServer;
import org.jspecify.annotations.Nullable;

/**
 * Reads the state of this node's division. It never takes the division's lock, which Ratis holds while it syncs a vote or
 * a snapshot. Any thread may call.
 */
final class DivisionView {
    private record Parsed(RaftConfiguration configuration, List<PeerAddress> members) {}

    private final Supplier<RaftServer.@Nullable Division> division;
    private final DiskStall stall = new DiskStall();
    private volatile @Nullable Parsed parsed;

    DivisionView(Supplier<RaftServer.@Nullable Division> division) {
        this.division = division;
    }

    static long nowMs() {
        return TimeUnit.NANOSECONDS.toMillis(System.nanoTime());
    }

    /**
     * Reads the term and the leader as a consistent pair without Ratis's lock, by retrying if the term changes
     * meanwhile.
     *
     * <p>Ratis stops leading before it raises its term, so its claim to lead is never out of date. But it clears the
     * old leader's name only afterwards, so a name counts only once a leader has been seen in the current term.
     */
    RaftStatus status() {
        RaftServer.Division own = division.get();
        if (own == null) {
            return RaftStatus.OUTSIDE;
        }
        DivisionInfo info = own.getInfo();
        while (true) {
            long term = info.getCurrentTerm();
            boolean leads = info.isLeaderReady();
            boolean hasMetLeader = ((LogMachine) own.getStateMachine()).lastLeaderTerm() == term;
            RaftPeerId leader = info.getLeaderId();
            boolean isNamed = hasMetLeader && leader != null && (info.isLeader() || !leader.equals(own.getId()));
            if (info.getCurrentTerm() == term) {
                return new RaftStatus(term, leads && isNamed, isNamed ? String.valueOf(leader) : null);
            }
        }
    }

    @SuppressWarnings("ReferenceEquality") // A configuration never changes, and comparing two is what costs.
    List<PeerAddress> members() {
        RaftServer.Division own = division.get();
        if (own == null) {
            return List.of();
        }
        RaftConfiguration configuration = own.getRaftConf();
        Parsed last = parsed;
        if (last == null || last.configuration != configuration) {
            last = new Parsed(configuration, Peers.addresses(configuration.getCurrentPeers()));
            parsed = last;
        }
        return last.members;
    }

    /** A node that is still catching up does not count yet, so adding it changes no majority so far. */
    boolean isChangingMembers() {
        RaftServer.Division own = division.get();
        if (own == null) {
            return true;
        }
        RaftConfiguration configuration = own.getRaftConf();
        return !configuration.getPreviousPeers().isEmpty()
                || configuration.getLogEntryIndex() > own.getRaftLog().getLastCommittedIndex();
    }

    long stalledMs() {
        RaftServer.Division own = division.get();
        long lastIndex = -1;
        long syncedIndex = -1;
        if (own != null) {
            try {
                lastIndex = own.getRaftLog().getNextIndex() - 1;
                syncedIndex = own.getRaftLog().getFlushIndex();
            } catch (IllegalStateException closed) {
                // Nothing waits for a log that has been closed.
            }
        }
        return stall.observe(nowMs(), lastIndex, syncedIndex);
    }
}
