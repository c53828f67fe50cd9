package dev.ebb.server;

import dev.ebb.aof.Aof;
import dev.ebb.aof.AofStorage;
import dev.ebb.base.io.Worker;
import dev.ebb.base.settings.Directives;
import dev.ebb.base.stats.Statistics;
import dev.ebb.base.time.Chore;
import dev.ebb.commands.admin.CommandRenames;
import dev.ebb.commands.declaration.Group;
import dev.ebb.keyspace.effects.EffectStream;
import dev.ebb.replication.Replication;
import dev.ebb.replication.replica.UpstreamContext;
import dev.ebb.replication.setup.SyncFiles;
import dev.ebb.scripting.Scripting;
import dev.ebb.server.aof.AofWiring;
import dev.ebb.server.clients.Clients;
import dev.ebb.server.clients.Connection;
import dev.ebb.server.clients.TrafficRates;
import dev.ebb.server.config.ConfigCommands;
import dev.ebb.server.config.Configuration;
import dev.ebb.server.debug.DebugCommands;
import dev.ebb.server.engine.Engine;
import dev.ebb.server.lifecycle.Halt;
import dev.ebb.server.lifecycle.Shutdown;
import dev.ebb.server.lifecycle.ShutdownCommand;
import dev.ebb.server.plugin.Durability;
import dev.ebb.server.replication.AofLog;
import dev.ebb.server.replication.ListedDialer;
import dev.ebb.server.replication.ReplicationWiring;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The parts of one server, put together, and the order in which they work. It has no socket or thread of its own. */
public final class Node implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Node.class);

    private final Host host;
    private final Configuration configuration;
    private final Engine engine;
    private final Clients clients;
    private final Replication replication;
    private final ReplicationWiring replicationWiring;
    private final Aof aof;
    private final AofWiring aofWiring;
    private final Shutdown shutdown;
    private final CommandRenames renames;
    private final List<Chore> chores = new ArrayList<>();
    private @Nullable Durability durability;
    private final CompletableFuture<Void> ready = new CompletableFuture<>();

    /** Declares the directives. They are configured before {@link #start()}. */
    public Node(Host host, Directives directives, Statistics statistics) {
        this.host = host;
        Worker snapshotWorker = host.workers().apply("snapshot");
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
        AofStorage storage = new AofStorage(
                host.disk(),
                engine.snapshots(),
                engine.loader(),
                snapshotWorker,
                host.workers().apply("fsync"));
        aof = new Aof(engine.keyspace(), storage, () -> replication().restartPosition(), directives, statistics);
        shutdown = new Shutdown(engine.pauses());
        // A replica stops at a shutdown: what it took after its last save began would be acknowledged, and then lost.
        replication = new Replication(
                engine.keyspace(),
                new SyncFiles(
                        host.disk(),
                        snapshotWorker,
                        engine.snapshots(),
                        engine.loader(),
                        engine.rdb(),
                        engine.keyspace().buffers()),
                new AofLog(aof),
                new UpstreamContext(
                        new ListedDialer(host.dialer(), engine.executor()),
                        engine.newReplayer(),
                        host.port(),
                        shutdown::isUnderWay),
                () -> ReplicationWiring.bufferLimit(clients.settings()),
                host.random(),
                directives,
                statistics);
        aofWiring = new AofWiring(aof, engine, clients);
        replicationWiring = new ReplicationWiring(replication, engine, aof, shutdown, directives, statistics);
        shutdown.add(replicationWiring.awaitingReplicas());
        shutdown.add(this::saveAtShutdown);
        shutdown.add((options, done) -> aof.flush(done));
        engine.table().add(Group.SERVER, new ShutdownCommand(shutdown, engine.restrictions()).all());
        engine.table().add(Group.SERVER, new DebugCommands(engine, aof, shutdown, directives).all());
        new Scripting(engine.commandAccess(), this::interruptScript, directives, statistics);
        renames = new CommandRenames(engine.table(), directives);
        configuration = new Configuration(directives);
        engine.table().add(Group.SERVER, new ConfigCommands(configuration, directives, statistics).all());
        chores.addAll(engine.chores());
        chores.add(clients);
        chores.add(new TrafficRates(clients, statistics));
        chores.add(aof);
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

    public Replication replication() {
        return replication;
    }

    /** Completes when the data has been loaded, or with the reason that it cannot be. */
    CompletionStage<Void> ready() {
        return ready;
    }

    public Shutdown shutdown() {
        return shutdown;
    }

    /** Fails if another server uses the same files. It comes before anything is written. */
    public void claimFiles() throws IOException {
        host.disk().claim(engine.rdb().file());
        aof.claimFiles();
    }

    /** Leaves the data to a plug-in. It comes before {@link #start()}, which then loads nothing. */
    public void useDurability(Durability newDurability) {
        durability = newDurability;
        chores.add(0, newDurability);
    }

    /** Begins to load the data, which goes on in the turns that follow. */
    public void start() throws IOException {
        renames.apply();
        if (durability != null) {
            return;
        }
        replication.start();
        if (aof.hasData()) {
            aof.load(engine.newReplayer(), replication::resumeFrom, this::aofLoaded);
        } else if (host.disk().exists(engine.rdb().file())) {
            engine.rdb().load(engine.loader(), replication::resumeFrom, this::rdbLoaded);
        } else {
            rdbLoaded(null);
        }
    }

    /** Does all that follows the reading of sockets, and returns the nanoseconds until the next turn is due. */
    public long turn() {
        clients.serveScripts();
        long waitNanos = Chore.IDLE;
        for (int i = 0; i < chores.size(); i++) {
            waitNanos = Math.min(waitNanos, chores.get(i).run());
        }
        engine.keyspace().effects().drain();
        aofWiring.write();
        waitNanos = Math.min(waitNanos, replicationWiring.run());
        waitNanos = Math.min(waitNanos, clients.flush());
        if (durability != null) {
            durability.afterReplies();
        }
        return waitNanos;
    }

    @Override
    public void close() {
        clients.all().forEach(Connection::close);
        if (durability != null) {
            durability.close();
        }
        replication.close();
        aof.close();
        engine.close();
    }

    /** A turn inside a script: no chore runs, and only the units before the script's own are written. */
    private void interruptScript() {
        EffectStream effects = engine.keyspace().effects();
        clients.interrupt(host.pollSockets());
        effects.drain();
        aofWiring.write();
        clients.flush();
        if (shutdown.exitStatus().isPresent()) {
            // Unwinding ends the script's unit, though it is only half there.
            effects.attachLog(null);
            effects.attachFeed(null);
            throw new Halt();
        }
    }

    private void aofLoaded(@Nullable IOException failure) {
        if (failure == null) {
            replication.started();
        }
        loaded(failure);
    }

    private void rdbLoaded(@Nullable IOException failure) {
        if (failure == null) {
            replication.started();
            aof.start(this::loaded);
        } else {
            loaded(failure);
        }
    }

    private void loaded(@Nullable IOException failure) {
        if (failure == null) {
            engine.rdb().markClean();
            LOG.info(
                    "Ready to accept connections, with {} keys",
                    engine.keyspace().size());
            ready.complete(null);
        } else {
            String reason = "Cannot load the data: " + failure.getMessage();
            shutdown.fail(reason);
            ready.completeExceptionally(new IOException(reason, failure));
        }
    }

    private void saveAtShutdown(Set<Shutdown.Option> options, Consumer<@Nullable IOException> done) {
        boolean wanted = options.contains(Shutdown.Option.SAVE)
                || (engine.rdb().hasRules() && !options.contains(Shutdown.Option.NOSAVE));
        // Half-loaded data must not replace the file that it is coming from.
        if (wanted && !engine.loader().isLoading() && !replication.hasLostData()) {
            engine.rdb().saveAfresh(done);
        } else {
            done.accept(null);
        }
    }
}
