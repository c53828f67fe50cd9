/** Starts real processes for a test, and leaves none behind. */
@NullMarked
package dev.ebb.it.harness;

import org.jspecify.annotations.NullMarked;
