package dev.ebb.server;

import dev.ebb.aof.Aof;
import dev.ebb.aof.AofStorage;
import dev.ebb.replication.Replication;
import dev.ebb.replication.replica.UpstreamContext;
import dev.ebb.server.aof.AofWiring;
import dev.ebb.server.debug.Reloads;
import dev.ebb.server.engine.Engine;
import dev.ebb.server.lifecycle.Shutdown;
import dev.ebb.server.plugin.Durability;
import dev.ebb.server.plugin.DurabilityCommand;
import dev.ebb.server.replication.AofLog;
import dev.ebb.server.replication.ListedDialer;
import dev.ebb.server.replication.ReplicationWiring;
import java.io.IOException;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Durability as Redis has it: an RDB file, an optional AOF, and replicas that follow asynchronously. */
public final class AofAndReplicas implements Durability {
    private static final Logger LOG = LoggerFactory.getLogger(AofAndReplicas.class);

    private final Host host;
    private final Engine engine;
    private final Shutdown shutdown;
    private final Aof aof;
    private final AofWiring aofWiring;
    private final Replication replication;
    private final ReplicationWiring replicationWiring;
    private final CompletableFuture<Void> ready = new CompletableFuture<>();

    public AofAndReplicas(NodeCore core) {
        host = core.host();
        engine = core.engine();
        shutdown = core.shutdown();
        AofStorage storage = new AofStorage(
                host.disk(),
                engine.snapshots(),
                engine.loader(),
                core.snapshotWorker(),
                host.workers().apply("fsync"));
        aof = new Aof(
                engine.keyspace(),
                storage,
                () -> replication().restartPosition(),
                core.aofSettings(),
                core.statistics());
        // A replica stops applying the stream once a shutdown begins. Otherwise it would acknowledge writes that came
        // after the cut of its last save, and then lose them.
        replication = new Replication(
                engine.keyspace(),
                engine.syncFiles(),
                new AofLog(aof),
                new UpstreamContext(
                        new ListedDialer(host.dialer(), engine.executor()),
                        engine.newReplayer(),
                        host.port(),
                        shutdown::isUnderWay),
                () -> ReplicationWiring.bufferLimit(core.clients().settings()),
                host.random(),
                core.replicationSettings(),
                core.statistics());
        aofWiring = new AofWiring(aof, engine, core.clients());
        replicationWiring = new ReplicationWiring(
                replication, engine, aof, shutdown, core.replicationSettings(), core.statistics());

        Reloads reloads = new Reloads(engine, aof, shutdown);
        DurabilityCommand.DEBUG_RELOAD.addTo(engine.table(), core.debug().ifAllowed(reloads::reloadRdb));
        DurabilityCommand.DEBUG_LOADAOF.addTo(engine.table(), core.debug().ifAllowed(reloads::reloadAof));
        shutdown.add(replicationWiring.awaitingReplicas());
        shutdown.add(this::saveAtShutdown);
        shutdown.add((options, done) -> aof.flush(done));
    }

    public Replication replication() {
        return replication;
    }

    /** Fails if another server uses the same AOF. It comes before anything is written. */
    void claimFiles() throws IOException {
        aof.claimFiles();
    }

    @Override
    public CompletionStage<Void> start() throws IOException {
        replication.start();
        if (aof.hasData()) {
            aof.load(engine.newReplayer(), replication::resumeFrom, this::aofLoaded);
        } else if (host.disk().exists(engine.rdb().file())) {
            engine.rdb().load(engine.loader(), replication::resumeFrom, this::rdbLoaded);
        } else {
            rdbLoaded(null);
        }
        return ready;
    }

    /** The AOF is written before the replicas are sent anything, so that none gets a change that the AOF lacks. */
    @Override
    public long beforeReplies() {
        long waitNanos = aof.run();
        engine.keyspace().effects().drain();
        aofWiring.write();
        return Math.min(waitNanos, replicationWiring.run());
    }

    @Override
    public long lingerNanos() {
        return aof.lingerNanos();
    }

    @Override
    public void close() {
        replication.close();
        aof.close();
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
        // Half-loaded data must not replace the file that it is coming from.
        if (Shutdown.wantsSave(options, engine.rdb().hasRules())
                && !engine.loader().isLoading()
                && !replication.hasLostData()) {
            engine.rdb().saveAfresh(done);
        } else {
            done.accept(null);
        }
    }
}
