/** The command that measures servers. */
@NullMarked
package dev.ebb.cli.bench;

import org.jspecify.annotations.NullMarked;
