/** What the parts of a sharded node share. */
@NullMarked
package dev.ebb.sharding.context;

import org.jspecify.annotations.NullMarked;
