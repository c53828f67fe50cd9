/** Each data type's forms in RDB files and DUMP payloads. */
@NullMarked
package dev.ebb.rdb.codec;

import org.jspecify.annotations.NullMarked;
