/** Consensus groups of real processes. */
@NullMarked
package dev.ebb.it.consensus;

import org.jspecify.annotations.NullMarked;
