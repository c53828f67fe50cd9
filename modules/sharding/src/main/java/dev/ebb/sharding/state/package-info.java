/** What a shard's own log says about it. */
@NullMarked
package dev.ebb.sharding.state;

import org.jspecify.annotations.NullMarked;
