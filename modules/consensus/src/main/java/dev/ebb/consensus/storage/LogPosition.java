package dev.ebb.consensus.storage;

/**
 * The place of an entry in a group's log. Of two logs, the one that ends in the later term, or else at the higher index,
 * has every acknowledged write that the other has. Raft elects by that rule, and it holds whatever the clocks said.
 */
public record LogPosition(long term, long index) {}
