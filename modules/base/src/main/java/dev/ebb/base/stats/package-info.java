/** The figures that INFO reports. Each module registers its own. */
@NullMarked
package dev.ebb.base.stats;

import org.jspecify.annotations.NullMarked;
