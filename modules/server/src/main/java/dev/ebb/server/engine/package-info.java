/** The keyspace and its commands, put together with no socket or thread. */
@NullMarked
package dev.ebb.server.engine;

import org.jspecify.annotations.NullMarked;
