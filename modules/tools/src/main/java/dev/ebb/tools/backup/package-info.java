/** Takes verified backups of running servers. */
@NullMarked
package dev.ebb.tools.backup;

import org.jspecify.annotations.NullMarked;
