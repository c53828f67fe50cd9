/** What several subcommands need for their options. */
@NullMarked
package dev.ebb.cli.options;

import org.jspecify.annotations.NullMarked;
