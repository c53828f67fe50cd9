/** Lua scripts and functions, as commands. */
@NullMarked
package dev.ebb.scripting;

import org.jspecify.annotations.NullMarked;
