/** CLIENT: looking at connections, and acting on them. */
@NullMarked
package dev.ebb.commands.clients;

import org.jspecify.annotations.NullMarked;
