/** Fingerprints of data, equal to those of a Redis that holds the same. */
@NullMarked
package dev.ebb.commands.digest;

import org.jspecify.annotations.NullMarked;
