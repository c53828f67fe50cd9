/** Scripts that clients send, and the cache that keeps them. */
@NullMarked
package dev.ebb.scripting.eval;

import org.jspecify.annotations.NullMarked;
