/** Off-heap indexes over references: by hash, and by deadline. */
@NullMarked
package dev.ebb.keyspace.index;

import org.jspecify.annotations.NullMarked;
