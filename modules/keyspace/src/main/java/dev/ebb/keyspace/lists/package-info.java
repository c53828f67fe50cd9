/** Lists: one packed chunk while they are small, and a chain of chunks once they are large. */
@NullMarked
package dev.ebb.keyspace.lists;

import org.jspecify.annotations.NullMarked;
