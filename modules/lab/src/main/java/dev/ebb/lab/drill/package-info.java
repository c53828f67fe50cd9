/** What a drill is, and how one is run and judged. */
@NullMarked
package dev.ebb.lab.drill;

import org.jspecify.annotations.NullMarked;
