/** The off-heap structures that the collection types share. */
@NullMarked
package dev.ebb.keyspace.collections;

import org.jspecify.annotations.NullMarked;
