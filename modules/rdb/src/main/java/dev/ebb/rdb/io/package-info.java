/** How persistence and replication reach disks and threads. The server supplies real ones, and tests their own. */
@NullMarked
package dev.ebb.rdb.io;

import org.jspecify.annotations.NullMarked;
