package dev.ebb.server.replication;

import dev.ebb.aof.Aof;
import dev.ebb.base.stats.Statistics;
import dev.ebb.base.time.Chore;
import dev.ebb.commands.Restrictions;
import dev.ebb.replication.Failover;
import dev.ebb.replication.Replication;
import dev.ebb.replication.primary.BufferLimit;
import dev.ebb.replication.setup.ReplicationSettings;
import dev.ebb.server.clients.ClientSettings;
import dev.ebb.server.clients.OutputLimit;
import dev.ebb.server.engine.Engine;
import dev.ebb.server.lifecycle.Shutdown;

/** Joins replication to a server's commands, its restrictions and its shutdown. */
public final class ReplicationWiring implements Chore {

    private final Replication replication;
    private final WaitCommands waiting;
    private final Failover failover;
    private final ReplicaCatchUp catchUp;

    public ReplicationWiring(
            Replication replication,
            Engine engine,
            Aof aof,
            Shutdown shutdown,
            ReplicationSettings settings,
            Statistics statistics) {
        this.replication = replication;

        waiting = new WaitCommands(replication.replicas(), aof);
        FailoverClients clients =
                new FailoverClients(engine.pauses(), waiting, engine.executor().blockedKeys());
        failover = new Failover(replication, clients, engine.keyspace().clock(), statistics);
        waiting.addTo(engine.table());
        new SyncCommands(replication, failover, waiting::review, settings.linkRoomBytes()).addTo(engine.table());
        new RoleCommands(replication, failover, clients::demoted).addTo(engine.table());
        new FailoverCommand(replication, failover).addTo(engine.table());
        Restrictions restrictions = engine.restrictions();
        restrictions.add(
                Restrictions.Kind.FEW_REPLICAS,
                replication::lacksReplicas,
                () -> "NOREPLICAS Not enough good replicas to write.");
        restrictions.add(
                Restrictions.Kind.READ_ONLY,
                // Writes wait for a failover's outcome: if it fails, they run here after all.
                () -> replication.refusesWrites() && !failover.isUnderWay(),
                () -> "READONLY You can't write against a read only replica.");
        restrictions.add(
                Restrictions.Kind.STALE,
                replication::refusesStaleReads,
                () -> "MASTERDOWN Link with MASTER is down and replica-serve-stale-data is set to 'no'.");

        catchUp = new ReplicaCatchUp(replication, shutdown, engine.keyspace().clock(), settings);
    }

    /** The shutdown's step in which the replicas catch up. */
    public Shutdown.Step awaitingReplicas() {
        return catchUp;
    }

    /** The replica class of {@code client-output-buffer-limit}. */
    public static BufferLimit bufferLimit(ClientSettings settings) {
        OutputLimit limit = settings.outputLimit(OutputLimit.ClientClass.SLAVE);
        return new BufferLimit(limit.hardBytes(), limit.softBytes(), limit.softSeconds());
    }

    /** Its place in a turn is after the AOF's write, and before the replies. */
    @Override
    public long run() {
        waiting.followAof();
        boolean writesGoOn = failover.advance();
        boolean shutdownGoesOn = catchUp.advance();
        long waitNanos = replication.run();
        return shutdownGoesOn || writesGoOn ? AT_ONCE : waitNanos;
    }
}
