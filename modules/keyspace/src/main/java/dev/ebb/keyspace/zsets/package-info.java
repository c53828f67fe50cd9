/** Sorted sets: packed while small, then a member table beside a counted B+ tree. */
@NullMarked
package dev.ebb.keyspace.zsets;

import org.jspecify.annotations.NullMarked;
