package dev.ebb.server;

import dev.ebb.aof.AofSettings;
import dev.ebb.base.io.Worker;
import dev.ebb.base.settings.Directives;
import dev.ebb.base.stats.Statistics;
import dev.ebb.commands.admin.CommandRenames;
import dev.ebb.commands.declaration.Group;
import dev.ebb.keyspace.effects.EffectStream;
import dev.ebb.replication.setup.ReplicationSettings;
import dev.ebb.scripting.Scripting;
import dev.ebb.server.clients.Clients;
import dev.ebb.server.clients.TrafficRates;
import dev.ebb.server.config.ConfigCommands;
import dev.ebb.server.config.Configuration;
import dev.ebb.server.debug.DebugCommands;
import dev.ebb.server.engine.Engine;
import dev.ebb.server.lifecycle.Halt;
import dev.ebb.server.lifecycle.Shutdown;
import dev.ebb.server.lifecycle.ShutdownCommand;
import dev.ebb.server.plugin.Durability;

/**
 * The parts that a node has whatever its {@link Durability} is: the data, the commands, the clients and the RDB file.
 *
 * <p>A node is built in three steps, because the configuration chooses the durability, and can be read only once every
 * directive is known. This class declares the directives. Then {@link #configuration()} gives them their values. Last, a
 * durability is built on these parts, and the two make a {@link Node}.
 */
public final class NodeCore implements AutoCloseable {
    private final Host host;
    private final Directives directives;
    private final Statistics statistics;
    private final Worker snapshotWorker;
    private final Engine engine;
    private final Clients clients;
    private final TrafficRates trafficRates;
    private final Shutdown shutdown;
    private final DebugCommands debug;
    private final CommandRenames renames;
    private final Configuration configuration;

    /** A member of a group has these too, since configuration files and tools that ask with CONFIG GET name them. */
    private final AofSettings aofSettings;

    private final ReplicationSettings replicationSettings;

    public NodeCore(Host host, Directives directives, Statistics statistics) {
        this.host = host;
        this.directives = directives;
        this.statistics = statistics;
        snapshotWorker = host.workers().apply("snapshot");
        engine = new Engine(
                host.clock(),
                host.random(),
                host.secrets(),
                host.memory(),
                host.disk(),
                snapshotWorker,
                directives,
                statistics);
        clients = new Clients(
                engine.table(),
                engine.dispatcher(),
                engine.executor(),
                engine.access(),
                engine.evictor()::limitBytes,
                directives,
                statistics);
        trafficRates = new TrafficRates(clients, statistics);
        aofSettings = new AofSettings(directives);
        replicationSettings = new ReplicationSettings(directives);
        shutdown = new Shutdown(engine.pauses());
        debug = new DebugCommands(engine.expiry(), directives);
        engine.table().add(Group.SERVER, new ShutdownCommand(shutdown, engine.restrictions()).all());
        engine.table().add(Group.SERVER, debug.all());
        new Scripting(engine.commandAccess(), engine.scripts(), this::interruptScript, directives, statistics);
        renames = new CommandRenames(engine.table(), directives);
        configuration = new Configuration(directives);
        engine.table().add(Group.SERVER, new ConfigCommands(configuration, directives, statistics).all());
    }

    public Configuration configuration() {
        return configuration;
    }

    public Engine engine() {
        return engine;
    }

    public Clients clients() {
        return clients;
    }

    public Shutdown shutdown() {
        return shutdown;
    }

    public Directives directives() {
        return directives;
    }

    public Statistics statistics() {
        return statistics;
    }

    Host host() {
        return host;
    }

    Worker snapshotWorker() {
        return snapshotWorker;
    }

    TrafficRates trafficRates() {
        return trafficRates;
    }

    DebugCommands debug() {
        return debug;
    }

    CommandRenames renames() {
        return renames;
    }

    AofSettings aofSettings() {
        return aofSettings;
    }

    ReplicationSettings replicationSettings() {
        return replicationSettings;
    }

    @Override
    public void close() {
        engine.close();
    }

    /** A turn inside a script: no chore runs, and only the units before the script's own are written. */
    private void interruptScript() {
        EffectStream effects = engine.keyspace().effects();
        clients.interrupt(host.pollSockets());
        effects.drain();
        clients.gate().rule().advanceDuringScript();
        clients.flush();
        if (shutdown.exitStatus().isPresent()) {
            // Halt closes the script's unit as it unwinds the stack. The AOF and the replicas are detached first, so
            // that they don't get half a script.
            effects.attachLog(null);
            effects.attachFeed(null);
            throw new Halt();
        }
    }
}
