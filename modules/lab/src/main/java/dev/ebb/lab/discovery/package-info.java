/** Finds the primaries of a deployment that someone else runs, as that deployment's own clients would. */
@NullMarked
package dev.ebb.lab.discovery;

import org.jspecify.annotations.NullMarked;
