/** Injected time, and long work cut into slices. */
@NullMarked
package dev.ebb.base.time;

import org.jspecify.annotations.NullMarked;
