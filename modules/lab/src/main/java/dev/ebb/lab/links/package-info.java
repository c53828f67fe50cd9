/** A proxy between nodes that cuts and delays their links, with no need for root. */
@NullMarked
package dev.ebb.lab.links;

import org.jspecify.annotations.NullMarked;
