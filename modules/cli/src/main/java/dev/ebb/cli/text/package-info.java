/** Layout that several subcommands share. */
@NullMarked
package dev.ebb.cli.text;

import org.jspecify.annotations.NullMarked;
