/** The subcommands that work on a server's files: inspect, repair and restore. */
@NullMarked
package dev.ebb.cli.files;

import org.jspecify.annotations.NullMarked;
