/** How each member is doing, in the terms that clients and operators are given. */
@NullMarked
package dev.ebb.consensus.status;

import org.jspecify.annotations.NullMarked;
