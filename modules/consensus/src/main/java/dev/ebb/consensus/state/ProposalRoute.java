package dev.ebb.consensus.state;

import dev.ebb.consensus.setup.PeerAddress;

/** Who makes a change of users, scripts or settings that a client asks this node for. */
sealed interface ProposalRoute {
    /** This node, for itself alone, since the group is not wholly upgraded. */
    record Local() implements ProposalRoute {}

    /** This node, for the group. */
    record Here(StateLeader leader) implements ProposalRoute {}

    record Forward(PeerAddress leader) implements ProposalRoute {}

    /** Nobody, just now. */
    record Wait(String reason) implements ProposalRoute {}
}
