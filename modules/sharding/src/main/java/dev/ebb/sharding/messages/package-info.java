/** Pub/sub between the nodes of a cluster. */
@NullMarked
package dev.ebb.sharding.messages;

import org.jspecify.annotations.NullMarked;
