/** Telling clients when what they have cached is out of date. */
@NullMarked
package dev.ebb.commands.tracking;

import org.jspecify.annotations.NullMarked;
