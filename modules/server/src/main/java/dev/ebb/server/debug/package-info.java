/** The DEBUG command, which is off unless the configuration turns it on. */
@NullMarked
package dev.ebb.server.debug;

import org.jspecify.annotations.NullMarked;
