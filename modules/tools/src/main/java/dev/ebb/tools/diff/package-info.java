/** Compares two copies of the data, key by key, whatever their encodings. */
@NullMarked
package dev.ebb.tools.diff;

import org.jspecify.annotations.NullMarked;
