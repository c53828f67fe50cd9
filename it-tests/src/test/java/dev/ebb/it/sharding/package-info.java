/** Sharded clusters of real groups. */
@NullMarked
package dev.ebb.it.sharding;

import org.jspecify.annotations.NullMarked;
