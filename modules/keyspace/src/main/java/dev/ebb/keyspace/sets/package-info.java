/** Sets: sorted integers or packed strings while they are small, and an index once they are large. */
@NullMarked
package dev.ebb.keyspace.sets;

import org.jspecify.annotations.NullMarked;
