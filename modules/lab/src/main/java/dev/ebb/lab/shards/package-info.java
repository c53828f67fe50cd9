/** What {@code ebb shards} does: a client of the SHARDS commands that finds the leaders, plans moves and follows them. */
@NullMarked
package dev.ebb.lab.shards;

import org.jspecify.annotations.NullMarked;
