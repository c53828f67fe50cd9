/** A stored value as a series of bounded commands, and the command that puts it together again. */
@NullMarked
package dev.ebb.sharding.parts;

import org.jspecify.annotations.NullMarked;
