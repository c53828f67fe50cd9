/** The command that watches servers. */
@NullMarked
package dev.ebb.cli.top;

import org.jspecify.annotations.NullMarked;
