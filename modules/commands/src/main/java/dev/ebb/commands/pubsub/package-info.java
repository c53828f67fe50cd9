/** Channels, their subscribers, and the keyspace notifications that are published on them. */
@NullMarked
package dev.ebb.commands.pubsub;

import org.jspecify.annotations.NullMarked;
