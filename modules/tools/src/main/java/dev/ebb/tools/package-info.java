/** Work on a server's files without a server: verifying, repairing and restoring. The originals are only read. */
@NullMarked
package dev.ebb.tools;

import org.jspecify.annotations.NullMarked;
