/** What the server's thread does as the leader and as a follower. */
@NullMarked
package dev.ebb.consensus.roles;

import org.jspecify.annotations.NullMarked;
