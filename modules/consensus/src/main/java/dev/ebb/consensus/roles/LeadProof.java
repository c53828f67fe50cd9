package dev.ebb.consensus.roles;

import java.util.concurrent.CompletableFuture;

/** How a leader learns that no other has been elected, without writing to the log. */
public interface LeadProof {
    /** Gives true if this node led in the term at the time of this call, and false if that could not be shown. */
    CompletableFuture<Boolean> confirm(long term);

    /** Whether this node is the only member in the term. Nobody else can then be elected, so nobody need be asked. */
    default boolean isUnrivalled(long term) {
        return false;
    }
}
