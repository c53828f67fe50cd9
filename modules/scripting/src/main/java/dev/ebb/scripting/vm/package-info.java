/** An interpreter for LuaJ's compiled code, held to Lua 5.1's behaviour and to bounds on time, depth and memory. */
@NullMarked
package dev.ebb.scripting.vm;

import org.jspecify.annotations.NullMarked;
