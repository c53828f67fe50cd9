/** The commands that only a shard has. */
@NullMarked
package dev.ebb.sharding.commands;

import org.jspecify.annotations.NullMarked;
