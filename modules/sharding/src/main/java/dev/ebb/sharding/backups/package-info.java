/** A shard's files outside a running cluster, and how a shard that is founded from one comes back into it. */
@NullMarked
package dev.ebb.sharding.backups;

import org.jspecify.annotations.NullMarked;
