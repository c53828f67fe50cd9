/** The append-only file: writing, syncing and rewriting it. */
@NullMarked
package dev.ebb.aof;

import org.jspecify.annotations.NullMarked;
