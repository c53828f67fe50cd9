/** Injected time, and long work cut into slices. */
@NullMarked
package dev.ebb.keyspace.time;

import org.jspecify.annotations.NullMarked;
