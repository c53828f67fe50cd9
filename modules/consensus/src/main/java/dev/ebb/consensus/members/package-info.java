/** Who belongs to the group, and how each member is doing. */
@NullMarked
package dev.ebb.consensus.members;

import org.jspecify.annotations.NullMarked;
