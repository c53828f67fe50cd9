/** Hash slots, their ranges and their text, which servers and clients share. */
@NullMarked
package dev.ebb.base.slots;

import org.jspecify.annotations.NullMarked;
