/** Lua 5.1's standard functions, less those that reach outside. */
@NullMarked
package dev.ebb.scripting.stdlib;

import org.jspecify.annotations.NullMarked;
