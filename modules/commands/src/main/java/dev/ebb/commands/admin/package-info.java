/** Commands about the server as a whole. */
@NullMarked
package dev.ebb.commands.admin;

import org.jspecify.annotations.NullMarked;
