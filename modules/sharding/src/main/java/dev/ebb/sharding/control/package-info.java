/** Changing the map, and telling the other nodes. */
@NullMarked
package dev.ebb.sharding.control;

import org.jspecify.annotations.NullMarked;
