package dev.ebb.server.replication;

import dev.ebb.commands.BlockedKeys;
import dev.ebb.commands.Pauses;
import dev.ebb.replication.Failover;

/** What a change of role does to this server's clients. */
record FailoverClients(Pauses pauses, WaitCommands waiting, BlockedKeys blockedKeys) implements Failover.ClientControl {
    private static final String DEMOTED =
            "UNBLOCKED force unblock from blocking operation, instance state changed (master -> replica?)";

    @Override
    public void pauseWrites() {
        pauses.set(this, Pauses.Scope.WRITES);
    }

    @Override
    public void resumeWrites() {
        pauses.set(this, Pauses.Scope.NONE);
    }

    @Override
    public void demoted() {
        waiting.failAll(DEMOTED);
        blockedKeys.failAll(DEMOTED);
    }
}
