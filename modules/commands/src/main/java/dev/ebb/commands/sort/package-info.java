/** SORT, over lists, sets and sorted sets. */
@NullMarked
package dev.ebb.commands.sort;

import org.jspecify.annotations.NullMarked;
