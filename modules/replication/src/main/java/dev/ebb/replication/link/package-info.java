/** The network as replication sees it, which a server or a simulation provides. */
@NullMarked
package dev.ebb.replication.link;

import org.jspecify.annotations.NullMarked;
