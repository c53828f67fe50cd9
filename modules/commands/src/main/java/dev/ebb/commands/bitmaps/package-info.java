/** Strings as arrays of bits. */
@NullMarked
package dev.ebb.commands.bitmaps;

import org.jspecify.annotations.NullMarked;
