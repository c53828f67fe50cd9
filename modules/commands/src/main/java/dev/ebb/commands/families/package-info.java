/** Adds whole families of commands to a table. */
@NullMarked
package dev.ebb.commands.families;

import org.jspecify.annotations.NullMarked;
