/** Seeing what a server runs, and how long that takes. */
@NullMarked
package dev.ebb.commands.watching;

import org.jspecify.annotations.NullMarked;
