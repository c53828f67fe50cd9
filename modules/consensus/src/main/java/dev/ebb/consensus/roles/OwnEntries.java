package dev.ebb.consensus.roles;

import dev.ebb.consensus.log.Mark;
import org.jspecify.annotations.Nullable;

/**
 * What a leader that has stopped holds in its keyspace: all of its term's entries up to a sequence, and nothing else.
 *
 * @param committed its last batch that is known to have committed, or null
 * @param sequence of its last entry that has effects, or 0
 */
public record OwnEntries(long term, long sequence, @Nullable Mark committed) {}
