/** A server's data with no server around it, for the file tools and for trying a file before it is relied on. */
@NullMarked
package dev.ebb.server.offline;

import org.jspecify.annotations.NullMarked;
