package dev.ebb.consensus.raft;

/** How far a node has come into its group. It lasts through a restart. */
public enum Membership {
    /** It is new, or has lost its log. It takes no part in Raft, so it cannot vote. */
    NO_LOG,
    /** The group has committed a list of members without it, and it has yet to hear that it was added again. */
    JOINING,
    MEMBER
}
