/** Lets a module that the server does not know keep its data, in place of the AOF and of replication. */
@NullMarked
package dev.ebb.server.plugin;

import org.jspecify.annotations.NullMarked;
