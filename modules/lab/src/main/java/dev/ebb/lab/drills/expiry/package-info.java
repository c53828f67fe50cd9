/** Drills on what happens once keys pass their deadlines. */
@NullMarked
package dev.ebb.lab.drills.expiry;

import org.jspecify.annotations.NullMarked;
