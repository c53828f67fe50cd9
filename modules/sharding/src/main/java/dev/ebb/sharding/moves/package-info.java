/** The two sides of a move of slots. */
@NullMarked
package dev.ebb.sharding.moves;

import org.jspecify.annotations.NullMarked;
