/** The geo commands, which keep places in sorted sets. */
@NullMarked
package dev.ebb.commands.geo;

import org.jspecify.annotations.NullMarked;
