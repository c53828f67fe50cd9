/** COMMAND: the declarations, as clients ask for them. */
@NullMarked
package dev.ebb.commands.catalog;

import org.jspecify.annotations.NullMarked;
