/** RDB files: taking snapshots to them, loading them, and when to save. */
@NullMarked
package dev.ebb.rdb;

import org.jspecify.annotations.NullMarked;
