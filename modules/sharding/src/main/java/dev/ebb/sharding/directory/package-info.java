/** What a node knows of the other shards. */
@NullMarked
package dev.ebb.sharding.directory;

import org.jspecify.annotations.NullMarked;
