/** What Ebb puts in a Raft log, and what it needs of one. */
@NullMarked
package dev.ebb.consensus.log;

import org.jspecify.annotations.NullMarked;
