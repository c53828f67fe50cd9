/** Memory outside the Java heap: blocks in size classes, counted exactly and given back to the OS. */
@NullMarked
package dev.ebb.keyspace.memory;

import org.jspecify.annotations.NullMarked;
