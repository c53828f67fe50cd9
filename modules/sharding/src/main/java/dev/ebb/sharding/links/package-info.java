/** Calls between the nodes of different shards. */
@NullMarked
package dev.ebb.sharding.links;

import org.jspecify.annotations.NullMarked;
