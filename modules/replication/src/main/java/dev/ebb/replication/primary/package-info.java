/** The side that serves replicas, which a replica in a chain has too. */
@NullMarked
package dev.ebb.replication.primary;

import org.jspecify.annotations.NullMarked;
