/** The sorted-set commands. */
@NullMarked
package dev.ebb.commands.zsets;

import org.jspecify.annotations.NullMarked;
