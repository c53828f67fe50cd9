/** Replication as state machines: bytes and turns in, bytes out. */
@NullMarked
package dev.ebb.replication;

import org.jspecify.annotations.NullMarked;
