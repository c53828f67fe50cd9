/** Drills on a deployment that the test runs, with the test as the operator. */
@NullMarked
package dev.ebb.it.live;

import org.jspecify.annotations.NullMarked;
