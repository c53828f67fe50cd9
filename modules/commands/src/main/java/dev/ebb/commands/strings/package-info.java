/** Commands on strings. */
@NullMarked
package dev.ebb.commands.strings;

import org.jspecify.annotations.NullMarked;
