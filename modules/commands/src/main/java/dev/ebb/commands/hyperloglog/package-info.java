/** Estimating the number of distinct elements, in strings that Redis can read and write too. */
@NullMarked
package dev.ebb.commands.hyperloglog;

import org.jspecify.annotations.NullMarked;
