/** Verifies a source, and sums up its keys. */
@NullMarked
package dev.ebb.tools.inspect;

import org.jspecify.annotations.NullMarked;
