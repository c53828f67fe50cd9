/** The commands for lists. */
@NullMarked
package dev.ebb.commands.lists;

import org.jspecify.annotations.NullMarked;
