/** The command that runs drills. */
@NullMarked
package dev.ebb.cli.drill;

import org.jspecify.annotations.NullMarked;
