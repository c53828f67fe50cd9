/** Streams: their entries, consumer groups and pending entries. */
@NullMarked
package dev.ebb.keyspace.streams;

import org.jspecify.annotations.NullMarked;
