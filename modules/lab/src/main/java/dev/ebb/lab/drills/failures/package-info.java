/** Drills in which nodes die or are cut off. */
@NullMarked
package dev.ebb.lab.drills.failures;

import org.jspecify.annotations.NullMarked;
