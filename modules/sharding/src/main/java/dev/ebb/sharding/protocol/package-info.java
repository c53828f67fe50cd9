/** What a client of Redis Cluster expects of a node: the CLUSTER commands, and the rules of cluster mode. */
@NullMarked
package dev.ebb.sharding.protocol;

import org.jspecify.annotations.NullMarked;
