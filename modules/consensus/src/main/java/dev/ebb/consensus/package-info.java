/** Consensus mode: the effect stream goes into a Raft log, and replies wait until it has committed. */
@NullMarked
package dev.ebb.consensus;

import org.jspecify.annotations.NullMarked;
