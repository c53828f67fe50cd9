/** How a server stops. */
@NullMarked
package dev.ebb.server.lifecycle;

import org.jspecify.annotations.NullMarked;
