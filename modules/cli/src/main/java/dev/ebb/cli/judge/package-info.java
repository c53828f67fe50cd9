/** The command {@code ebb judge}. */
@NullMarked
package dev.ebb.cli.judge;

import org.jspecify.annotations.NullMarked;
