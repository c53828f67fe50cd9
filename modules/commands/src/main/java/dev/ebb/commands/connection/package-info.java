/** Commands about the connection that sends them. */
@NullMarked
package dev.ebb.commands.connection;

import org.jspecify.annotations.NullMarked;
