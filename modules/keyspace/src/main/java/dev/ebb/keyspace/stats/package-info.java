/** The figures that INFO reports. Each module registers its own. */
@NullMarked
package dev.ebb.keyspace.stats;

import org.jspecify.annotations.NullMarked;
