/** The commands for sets. */
@NullMarked
package dev.ebb.commands.sets;

import org.jspecify.annotations.NullMarked;
