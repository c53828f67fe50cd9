package dev.ebb.consensus.state;

/** Who makes a change of users, scripts or settings that a client asks this node for. */
sealed interface ProposalRoute {
    /** This node, for itself alone, since the group is not wholly upgraded. */
    record Local() implements ProposalRoute {}

    /** This node, for the group. */
    record Here(StateLeader leader) implements ProposalRoute {}

    /** The leader that this node follows. */
    record Forward() implements ProposalRoute {}

    /** Nobody, just now. */
    record Wait(String reason) implements ProposalRoute {}
}
