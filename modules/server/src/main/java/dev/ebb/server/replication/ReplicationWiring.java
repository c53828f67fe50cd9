package dev.ebb.server.replication;

import dev.ebb.commands.Restrictions;
import dev.ebb.commands.declaration.Group;
import dev.ebb.commands.engine.Engine;
import dev.ebb.keyspace.settings.Directives;
import dev.ebb.keyspace.time.Chore;
import dev.ebb.replication.Replication;
import dev.ebb.replication.primary.BufferLimit;
import dev.ebb.server.clients.ClientSettings;
import dev.ebb.server.clients.OutputLimit;
import dev.ebb.server.lifecycle.Shutdown;

/** Joins replication to a server's commands, its restrictions and its shutdown. */
public final class ReplicationWiring implements Chore {
    private static final String DEMOTED =
            "UNBLOCKED force unblock from blocking operation, instance state changed (master -> replica?)";

    private final Replication replication;
    private final Farewell farewell;

    public ReplicationWiring(Replication replication, Engine engine, Shutdown shutdown, Directives directives) {
        this.replication = replication;
        WaitCommand waiting = new WaitCommand(replication.replicas());
        engine.table().add(Group.GENERIC, waiting.all());
        engine.table().add(Group.SERVER, new SyncCommands(replication, waiting::review).all());
        engine.table()
                .add(
                        Group.SERVER,
                        new RoleCommands(replication, () -> {
                                    waiting.failAll(DEMOTED);
                                    engine.executor().blockedKeys().failAll(DEMOTED);
                                })
                                .all());

        Restrictions restrictions = engine.dispatcher().restrictions();
        restrictions.add(
                Restrictions.Kind.READ_ONLY,
                replication::refusesWrites,
                () -> "READONLY You can't write against a read only replica.");
        restrictions.add(
                Restrictions.Kind.STALE,
                replication::refusesStaleReads,
                () -> "MASTERDOWN Link with MASTER is down and replica-serve-stale-data is set to 'no'.");

        farewell = new Farewell(replication, shutdown, engine.keyspace().clock(), directives);
    }

    /** The shutdown's step in which the replicas catch up. */
    public Shutdown.Step awaitingReplicas() {
        return farewell;
    }

    /** The replica class of {@code client-output-buffer-limit}. */
    public static BufferLimit bufferLimit(ClientSettings settings) {
        OutputLimit limit = settings.outputLimit(OutputLimit.ClientClass.SLAVE);
        return new BufferLimit(limit.hardBytes(), limit.softBytes(), limit.softSeconds());
    }

    /** Its place in a turn is after the AOF's write, and before the replies. */
    @Override
    public long run() {
        boolean shutdownGoesOn = farewell.advance();
        long waitNanos = replication.run();
        return shutdownGoesOn ? AT_ONCE : waitNanos;
    }
}
