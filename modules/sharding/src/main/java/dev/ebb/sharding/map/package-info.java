/** The map of a cluster, and the text in which it is stored and sent. */
@NullMarked
package dev.ebb.sharding.map;

import org.jspecify.annotations.NullMarked;
