/** The keyspace and its commands, put together with no socket or thread. */
@NullMarked
package dev.ebb.commands.engine;

import org.jspecify.annotations.NullMarked;
