package dev.ebb.consensus;

import dev.ebb.consensus.raft.Links;
import dev.ebb.consensus.raft.Raft;
import dev.ebb.consensus.setup.ConsensusSettings;
import dev.ebb.consensus.setup.PeerAddress;
import java.time.Duration;

/** This node's place in its group: who it is, and what it reaches the others through. */
public record GroupAccess(PeerAddress self, ConsensusSettings settings, Raft raft, Links links) {
    public Duration electionTimeout() {
        return settings.electionTimeout();
    }
}
