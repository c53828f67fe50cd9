/** Runs a drill's clients and its judge on a deployment that someone else runs, while the operator causes the failover. */
@NullMarked
package dev.ebb.lab.live;

import org.jspecify.annotations.NullMarked;
