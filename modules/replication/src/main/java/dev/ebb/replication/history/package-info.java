/** Which stream a server's data belongs to, how far it has got, and its newest bytes. */
@NullMarked
package dev.ebb.replication.history;

import org.jspecify.annotations.NullMarked;
