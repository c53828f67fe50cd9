/** The memory limit, and which keys go when it is reached. */
@NullMarked
package dev.ebb.keyspace.eviction;

import org.jspecify.annotations.NullMarked;
