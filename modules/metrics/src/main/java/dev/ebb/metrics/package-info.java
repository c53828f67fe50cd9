/** Serves a node's figures to Prometheus, and its health to a supervisor, over HTTP. */
@NullMarked
package dev.ebb.metrics;

import org.jspecify.annotations.NullMarked;
