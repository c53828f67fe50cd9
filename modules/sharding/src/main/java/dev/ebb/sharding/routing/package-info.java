/** Which requests a node serves, and where it sends the others. */
@NullMarked
package dev.ebb.sharding.routing;

import org.jspecify.annotations.NullMarked;
