package dev.ebb.server;

import dev.ebb.base.bytes.MemorySource;
import dev.ebb.base.io.Disk;
import dev.ebb.base.io.Worker;
import dev.ebb.base.settings.Directive;
import dev.ebb.base.settings.Directives;
import dev.ebb.base.settings.Thresholds;
import dev.ebb.base.stats.Statistics;
import dev.ebb.base.time.Chore;
import dev.ebb.base.time.Clock;
import dev.ebb.commands.declaration.Group;
import dev.ebb.keyspace.Keyspace;
import dev.ebb.replication.Replication;
import dev.ebb.replication.link.Dialer;
import dev.ebb.server.config.AclFile;
import dev.ebb.server.config.ConfigException;
import dev.ebb.server.config.Configuration;
import dev.ebb.server.host.DataFolder;
import dev.ebb.server.host.DirectMemory;
import dev.ebb.server.host.PidFile;
import dev.ebb.server.host.ProcessFigures;
import dev.ebb.server.host.ThreadWorker;
import dev.ebb.server.lifecycle.Halt;
import dev.ebb.server.migration.IdleTargets;
import dev.ebb.server.migration.MigrateCommand;
import dev.ebb.server.net.Listeners;
import dev.ebb.server.net.Reactor;
import dev.ebb.server.plugin.Durability;
import dev.ebb.server.plugin.Plugin;
import dev.ebb.server.plugin.PluginContext;
import dev.ebb.server.replication.SocketDialer;
import dev.ebb.server.tls.Tls;
import dev.ebb.server.warmup.WarmUp;
import io.netty.buffer.ByteBufAllocator;
import java.io.IOException;
import java.security.SecureRandom;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.ServiceLoader;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.random.RandomGenerator;
import org.agrona.concurrent.EpochClock;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A node on real sockets, files and clocks. The thread that makes it owns it, and runs it. */
final class Server implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Server.class);

    static final String EMBEDDER = "a request of the program that embeds the server";
    private static final int REPORT_BYTES = 256 * 1024;

    /** Heap that is held in reserve, and freed so that there is room to log an OutOfMemoryError. */
    private final List<byte[]> roomToReport = new ArrayList<>(List.of(new byte[REPORT_BYTES]));

    private final Directives directives;
    private final Directive<Boolean> warmUp;
    private final List<ThreadWorker> workers = new ArrayList<>();
    private final DataFolder folder;
    private final PidFile pidFile;
    private final Tls tls;
    private final Reactor reactor;
    private final NodeCore core;
    private final IdleTargets migrationTargets;
    private final AclFile aclFile;
    private final Listeners listeners;
    private final Statistics statistics = new Statistics();
    private final List<Plugin> plugins = ServiceLoader.load(Plugin.class).stream()
            .map(ServiceLoader.Provider::get)
            .toList();
    private final CompletableFuture<Void> ready = new CompletableFuture<>();

    /** Null until the start has chosen a durability. */
    private @Nullable Node node;

    private volatile boolean crashed;

    /** Null unless the program that embeds the server has paused it. */
    private volatile @Nullable ServerPause pause;

    Server() {
        this(null, Thresholds.USUAL);
    }

    /**
     * Makes the real server, and also the warm-up's throwaway servers. They must use the same classes for the clock and
     * the buffers, or the JIT compiler would discard the code that it compiled for them.
     *
     * @param scratch takes the place of the data folder
     */
    Server(@Nullable Disk scratch, Thresholds thresholds) {
        this(System::currentTimeMillis, ByteBufAllocator.DEFAULT, new DirectMemory(), scratch, thresholds);
    }

    /** For a server in another program's JVM, whose direct memory may hold garbage, and so cannot be measured. */
    Server(EpochClock wall, ByteBufAllocator buffers) {
        this(wall, buffers, MemorySource.SYSTEM, null, Thresholds.USUAL);
        warmUp.set(false);
    }

    private Server(
            EpochClock wall,
            ByteBufAllocator buffers,
            MemorySource memory,
            @Nullable Disk scratch,
            Thresholds thresholds) {
        directives = new Directives(thresholds);
        warmUp = directives
                .yesNo(
                        "warm-up",
                        true,
                        "Whether a new server runs practice workloads while it is idle, so that clients do not wait for the JIT"
                                + " compiler later. An embedded server and a member of a group never do.")
                .fixedAtStart();
        folder = new DataFolder(directives);
        pidFile = new PidFile(directives, folder);
        tls = new Tls(folder, directives);
        reactor = new Reactor(buffers);
        Clock clock = new Clock(wall, System::nanoTime);
        RandomGenerator random = new SplittableRandom(new SecureRandom().nextLong());
        Dialer dialer = new SocketDialer(reactor, newWorker("resolver"), tls);
        core = new NodeCore(
                new Host(
                        clock,
                        random,
                        new SecureRandom(),
                        memory,
                        scratch == null ? folder : scratch,
                        this::newWorker,
                        dialer,
                        this::port,
                        this::pollDuringScript),
                directives,
                statistics);
        migrationTargets = new IdleTargets(clock, statistics);
        core.engine()
                .table()
                .add(
                        Group.GENERIC,
                        new MigrateCommand(migrationTargets, core.clients().gate()).all());
        Keyspace keyspace = core.engine().keyspace();
        ProcessFigures.report(statistics, keyspace.memory(), keyspace.slots(), clock);
        aclFile = new AclFile(core.engine().access().users(), folder, directives);
        core.engine().table().add(Group.SERVER, aclFile.commands());
        listeners = new Listeners(reactor, core.clients(), tls, folder, directives, statistics);
        plugins.forEach(plugin -> plugin.declare(directives));
    }

    Directives directives() {
        return directives;
    }

    Configuration configuration() {
        return core.configuration();
    }

    DataFolder folder() {
        return folder;
    }

    NodeCore core() {
        return core;
    }

    Listeners listeners() {
        return listeners;
    }

    /** Completes as {@link Node#start} says. */
    CompletionStage<Void> ready() {
        return ready;
    }

    /** Empty on a member of a group. */
    Optional<Replication> replication() {
        return node != null && node.durability() instanceof AofAndReplicas durability
                ? Optional.of(durability.replication())
                : Optional.empty();
    }

    /** Serves until it is shut down, and returns the exit status. However it ends, the reason is in the log by then. */
    int run() throws IOException, ConfigException {
        try {
            int status = serve(start());
            LOG.info("Stopped");
            return status;
        } catch (IOException | ConfigException e) {
            LOG.error("Cannot start: {}", e.getMessage());
            throw e;
        } catch (RuntimeException | Error e) {
            roomToReport.clear();
            LOG.error("Stopping at an internal error, so that it reaches no file and no replica", e);
            throw e;
        }
    }

    /** Serves until it is stopped, without a port, a plug-in, a lock on its files or anything else that others could notice. */
    void runUnannounced() throws IOException {
        node = new Node(core, new AofAndReplicas(core));
        core.engine().access().users().start();
        announceReadyAfter(node.start());
        serve(node);
    }

    /**
     * Call this once the server is ready. A member of a group does not warm up: it runs other code than a throwaway server
     * would, and a heartbeat that a rehearsal delayed could cost an election.
     */
    void warmUp() {
        if (warmUp.get() && replication().isPresent()) {
            boolean withAof = core.aofSettings().isEnabled();
            WarmUp.start(
                    ThrowawayServer.factory(),
                    withAof,
                    reactor,
                    this::hasLongWork,
                    statistics.counter("total_net_input_bytes")::get);
        }
    }

    private boolean hasLongWork() {
        return core.engine().loader().isLoading()
                || core.engine().snapshots().isBusy()
                || core.shutdown().isUnderWay();
    }

    private Node start() throws IOException, ConfigException {
        if (!configuration().ignored().isEmpty()) {
            LOG.warn(
                    "These directives have no effect in Ebb, and can be deleted: {}",
                    String.join(", ", configuration().ignored()));
        }
        folder.check();
        folder.claim(core.engine().rdb().file());

        tls.load();
        listeners.open();
        Node built = build();
        // Users come after the node, since their rules have to cover its commands.
        configuration().loadRest();
        aclFile.start();
        pidFile.write();
        CompletionStage<Void> loading = built.start();
        for (Plugin plugin : plugins) {
            plugin.open();
        }
        announceReadyAfter(loading);
        listeners.accept();
        return built;
    }

    private void announceReadyAfter(CompletionStage<Void> loading) {
        loading.whenComplete((loaded, failure) -> {
            if (failure == null) {
                ready.complete(null);
            } else {
                ready.completeExceptionally(failure);
            }
        });
    }

    private int serve(Node started) {
        long waitNanos = Chore.AT_ONCE;
        try {
            while (core.shutdown().exitStatus().isEmpty()) {
                reactor.poll(waitNanos, started.durability().lingerNanos());
                holdWhilePaused();
                if (crashed) {
                    LOG.info("Stopping with no save, on {}", EMBEDDER);
                    return 1;
                }
                waitNanos = Math.min(started.turn(), migrationTargets.run());
            }
        } catch (Halt e) {
            // The status has been set.
        }
        return core.shutdown().exitStatus().getAsInt();
    }

    /** Any thread may call this. */
    void requestShutdown(String cause) {
        reactor.execute(() -> core.shutdown().begin(cause, Set.of(), () -> {}));
    }

    /** Runs a task on the server's thread, and a turn after it. Any thread may call this. */
    void execute(Runnable task) {
        reactor.execute(task);
    }

    /** Stops before the next turn, so nothing more reaches a file, a replica or a client. Any thread may call this. */
    void crash() {
        crashed = true;
        resume();
        execute(() -> {});
    }

    /** Stops the server's thread before its next turn, until {@link #resume}. The result says when it stands still. */
    synchronized CompletableFuture<Void> pause() {
        ServerPause current = Objects.requireNonNullElseGet(pause, ServerPause::new);
        pause = current;
        execute(() -> {});
        return current.begun();
    }

    /** Any thread may call this. It does nothing unless the server is paused. */
    synchronized void resume() {
        ServerPause current = pause;
        pause = null;
        if (current != null) {
            current.end();
        }
    }

    @Override
    public void close() {
        plugins.forEach(Plugin::close);
        workers.forEach(ThreadWorker::close);
        reactor.close();
        if (node == null) {
            core.close();
        } else {
            node.close();
        }
        migrationTargets.close();
        pidFile.close();
        folder.close();
    }

    /** Starts the plug-ins. Unless one of them keeps the data, the AOF and replicas do. */
    private Node build() throws IOException {
        PluginContext context = new PluginContext(
                core.engine(),
                core.clients(),
                core.shutdown(),
                directives,
                statistics,
                folder,
                listeners,
                tls,
                reactor);
        for (Plugin plugin : plugins) {
            Durability durability = plugin.start(context);
            if (durability != null) {
                node = new Node(core, durability);
            }
        }
        if (node == null) {
            AofAndReplicas durability = new AofAndReplicas(core);
            node = new Node(core, durability);
            durability.claimFiles();
        }
        for (Plugin plugin : plugins) {
            Durability extended = plugin.extend(context, node.durability());
            if (!extended.equals(node.durability())) {
                node = new Node(core, extended);
            }
        }
        return node;
    }

    private void pollDuringScript() {
        reactor.pollSockets();
        holdWhilePaused();
        if (crashed) {
            core.shutdown().halt(EMBEDDER);
        }
    }

    private void holdWhilePaused() {
        ServerPause current = pause;
        if (current != null) {
            current.hold();
        }
    }

    /** The port that this server announces to its primary. */
    private int port() {
        return tls.isForReplication() && tls.port() != 0 ? tls.port() : listeners.port();
    }

    private Worker newWorker(String name) {
        ThreadWorker worker = new ThreadWorker("ebb-" + name, reactor);
        workers.add(worker);
        return worker;
    }
}
