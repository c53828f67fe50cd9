/** Keys as bytes: the record layout, and the table that indexes records. It knows nothing of time or clients. */
@NullMarked
package dev.ebb.keyspace.store;

import org.jspecify.annotations.NullMarked;
