/** The databases: the one way to reach a key, and the one hook that every change passes. */
@NullMarked
package dev.ebb.keyspace;

import org.jspecify.annotations.NullMarked;
