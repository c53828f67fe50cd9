/** The drill that plays one trace against each eviction policy. */
@NullMarked
package dev.ebb.lab.drills.eviction;

import org.jspecify.annotations.NullMarked;
