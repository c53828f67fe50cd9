/** Sharding: a plug-in that makes a consensus group one shard of a cluster. */
@NullMarked
package dev.ebb.sharding;

import org.jspecify.annotations.NullMarked;
