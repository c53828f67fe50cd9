/** A primary and its replicas as processes on this machine. */
@NullMarked
package dev.ebb.lab.cluster;

import org.jspecify.annotations.NullMarked;
