/** What a member needs of Raft and of the network. Ratis provides it in a server, and a model in the simulation. */
@NullMarked
package dev.ebb.consensus.raft;

import org.jspecify.annotations.NullMarked;
