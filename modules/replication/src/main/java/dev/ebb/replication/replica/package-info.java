/** The side that follows a primary. */
@NullMarked
package dev.ebb.replication.replica;

import org.jspecify.annotations.NullMarked;
