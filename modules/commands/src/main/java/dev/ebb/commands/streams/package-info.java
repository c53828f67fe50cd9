/** The stream commands. */
@NullMarked
package dev.ebb.commands.streams;

import org.jspecify.annotations.NullMarked;
