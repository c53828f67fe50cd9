/** Libraries of named functions, which are saved and replicated like data. */
@NullMarked
package dev.ebb.scripting.functions;

import org.jspecify.annotations.NullMarked;
