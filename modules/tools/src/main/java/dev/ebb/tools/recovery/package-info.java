/** Gets data back after damage or a mistake. */
@NullMarked
package dev.ebb.tools.recovery;

import org.jspecify.annotations.NullMarked;
