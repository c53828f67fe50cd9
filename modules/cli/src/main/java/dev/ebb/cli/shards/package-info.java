/** The options of {@code ebb shards}. */
@NullMarked
package dev.ebb.cli.shards;

import org.jspecify.annotations.NullMarked;
