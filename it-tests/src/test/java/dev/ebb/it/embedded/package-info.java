/** Ebb inside the tests' own JVM, as its users run it. */
@NullMarked
package dev.ebb.it.embedded;

import org.jspecify.annotations.NullMarked;
