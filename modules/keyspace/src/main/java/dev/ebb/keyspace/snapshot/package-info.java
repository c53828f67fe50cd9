/** A consistent cut of the data, taken while writes go on, with no fork and no copy. */
@NullMarked
package dev.ebb.keyspace.snapshot;

import org.jspecify.annotations.NullMarked;
