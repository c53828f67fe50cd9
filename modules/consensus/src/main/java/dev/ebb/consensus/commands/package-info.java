/** The commands and figures through which clients find the leader and run the group. */
@NullMarked
package dev.ebb.consensus.commands;

import org.jspecify.annotations.NullMarked;
