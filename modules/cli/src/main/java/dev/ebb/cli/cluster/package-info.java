/** {@code ebb cluster}: starts, shows and stops a local cluster. */
@NullMarked
package dev.ebb.cli.cluster;

import org.jspecify.annotations.NullMarked;
