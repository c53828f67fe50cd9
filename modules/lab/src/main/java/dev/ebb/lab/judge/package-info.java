/** Judges a history that any program has written as lines of JSON. */
@NullMarked
package dev.ebb.lab.judge;

import org.jspecify.annotations.NullMarked;
