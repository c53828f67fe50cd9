/** A live view of what servers are doing. */
@NullMarked
package dev.ebb.lab.top;

import org.jspecify.annotations.NullMarked;
