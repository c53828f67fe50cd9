/** The AOF's folder, its manifest, and the lines that guard its batches. */
@NullMarked
package dev.ebb.aof.format;

import org.jspecify.annotations.NullMarked;
