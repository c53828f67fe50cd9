/** A drill on the user's own client program, with the user's own schedule of faults. */
@NullMarked
package dev.ebb.lab.custom;

import org.jspecify.annotations.NullMarked;
