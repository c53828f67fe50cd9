/** Temporary files, for what a tool must keep and has no memory for. */
@NullMarked
package dev.ebb.tools.spill;

import org.jspecify.annotations.NullMarked;
