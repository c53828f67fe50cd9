/** Arguments that several command families share. */
@NullMarked
package dev.ebb.commands.options;

import org.jspecify.annotations.NullMarked;
