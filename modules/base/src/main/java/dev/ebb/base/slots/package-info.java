/** Ranges of hash slots and their text, which servers and tools share. */
@NullMarked
package dev.ebb.base.slots;

import org.jspecify.annotations.NullMarked;
