/** The libraries that Redis adds to Lua: cjson, cmsgpack, struct and bit. */
@NullMarked
package dev.ebb.scripting.codecs;

import org.jspecify.annotations.NullMarked;
