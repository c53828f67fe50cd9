package dev.ebb.consensus.raft;

/**
 * A follower, as its leader's Raft sees it.
 *
 * @param silentMs the time since its last answer
 * @param matchIndex the last entry that it is known to have on disk, or -1
 */
public record FollowerProgress(String name, long silentMs, long matchIndex) {}
