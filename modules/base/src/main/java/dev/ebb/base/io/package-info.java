/** How persistence and replication reach disks and threads. The server supplies real ones, and tests their own. */
@NullMarked
package dev.ebb.base.io;

import org.jspecify.annotations.NullMarked;
