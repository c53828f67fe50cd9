/** Ebb inside a test's JVM. This package is the only public Java API; all others may change in any release. */
@NullMarked
package dev.ebb.junit;

import org.jspecify.annotations.NullMarked;
