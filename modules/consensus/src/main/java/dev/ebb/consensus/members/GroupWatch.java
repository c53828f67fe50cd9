package dev.ebb.consensus.members;

import dev.ebb.base.time.Clock;
import dev.ebb.consensus.raft.Links;
import dev.ebb.consensus.raft.Raft;
import dev.ebb.consensus.setup.PeerAddress;
import java.time.Duration;
import java.util.function.LongSupplier;

/** The parts that follow how this node and its peers are doing. None of them needs the server's thread. */
public record GroupWatch(Vitals vitals, PeerMonitor peers, Agreement agreement, LeadGuard guard) {
    /** @param busyThresholdMs how long a leader may run one script, or 0 for any time */
    public static GroupWatch of(
            PeerAddress self,
            int databases,
            Raft raft,
            Links links,
            Clock clock,
            Duration electionTimeout,
            LongSupplier busyThresholdMs) {
        Vitals vitals = new Vitals(self.name(), databases, raft, clock, electionTimeout);
        PeerMonitor peers = new PeerMonitor(self, vitals, raft, links, clock, electionTimeout);
        return new GroupWatch(
                vitals,
                peers,
                new Agreement(peers, databases),
                new LeadGuard(raft, vitals, peers, electionTimeout, busyThresholdMs));
    }

    /**
     * Exchanges status reports with the peers that are due, and gives the lead away if this node is unfit to keep it.
     */
    public void advance() {
        peers.advance();
        guard.check();
    }
}
