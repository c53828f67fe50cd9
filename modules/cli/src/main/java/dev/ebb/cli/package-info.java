/** The {@code ebb} command and its subcommands. */
@NullMarked
package dev.ebb.cli;

import org.jspecify.annotations.NullMarked;
