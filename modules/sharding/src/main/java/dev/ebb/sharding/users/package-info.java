/** Gives every shard the users of shard 0. */
@NullMarked
package dev.ebb.sharding.users;

import org.jspecify.annotations.NullMarked;
