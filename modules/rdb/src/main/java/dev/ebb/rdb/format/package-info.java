/** The pieces of the RDB format: lengths, strings, compression and the checksum. */
@NullMarked
package dev.ebb.rdb.format;

import org.jspecify.annotations.NullMarked;
