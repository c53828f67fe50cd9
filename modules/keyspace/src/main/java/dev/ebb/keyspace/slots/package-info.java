/** The hash slots of Redis Cluster, as far as the data has to know of them. */
@NullMarked
package dev.ebb.keyspace.slots;

import org.jspecify.annotations.NullMarked;
