/** Replication on real sockets, and its commands. */
@NullMarked
package dev.ebb.server.replication;

import org.jspecify.annotations.NullMarked;
