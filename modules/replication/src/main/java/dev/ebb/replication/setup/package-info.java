/** The directives and the files that both sides use. */
@NullMarked
package dev.ebb.replication.setup;

import org.jspecify.annotations.NullMarked;
