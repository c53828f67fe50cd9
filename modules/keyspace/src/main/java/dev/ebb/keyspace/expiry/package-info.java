/** Deadlines: how a TTL becomes one, and how keys that nobody touches are found and deleted. */
@NullMarked
package dev.ebb.keyspace.expiry;

import org.jspecify.annotations.NullMarked;
