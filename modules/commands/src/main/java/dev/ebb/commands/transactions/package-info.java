/** MULTI and EXEC, and the optimistic locks of WATCH. */
@NullMarked
package dev.ebb.commands.transactions;

import org.jspecify.annotations.NullMarked;
