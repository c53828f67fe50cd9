/** The subcommands that take two copies of the data: {@code diff} and {@code migrate}. */
@NullMarked
package dev.ebb.cli.compare;

import org.jspecify.annotations.NullMarked;
