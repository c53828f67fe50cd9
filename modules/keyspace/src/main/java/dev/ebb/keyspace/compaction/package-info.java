/** Moves data out of sparse memory, so that it can go back to the OS. */
@NullMarked
package dev.ebb.keyspace.compaction;

import org.jspecify.annotations.NullMarked;
