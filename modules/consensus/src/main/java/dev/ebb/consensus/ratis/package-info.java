/** Apache Ratis, which holds the elections and copies the log. No other package names it. */
@NullMarked
package dev.ebb.consensus.ratis;

import org.jspecify.annotations.NullMarked;
