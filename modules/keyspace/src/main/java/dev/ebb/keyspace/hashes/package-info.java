/** The hash type, whose fields may have deadlines of their own. */
@NullMarked
package dev.ebb.keyspace.hashes;

import org.jspecify.annotations.NullMarked;
