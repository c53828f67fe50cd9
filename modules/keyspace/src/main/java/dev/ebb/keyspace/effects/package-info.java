/** The effect stream: every change, encoded once as commands, for the AOF and the replicas. */
@NullMarked
package dev.ebb.keyspace.effects;

import org.jspecify.annotations.NullMarked;
