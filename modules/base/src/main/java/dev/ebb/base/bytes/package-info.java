/** Bytes on and off the Java heap, and the numbers, words and patterns that they spell. */
@NullMarked
package dev.ebb.base.bytes;

import org.jspecify.annotations.NullMarked;
