package dev.ebb.server;

import dev.ebb.base.bytes.MemorySource;
import dev.ebb.base.io.Worker;
import dev.ebb.base.settings.Directives;
import dev.ebb.base.stats.Statistics;
import dev.ebb.base.time.Chore;
import dev.ebb.base.time.Clock;
import dev.ebb.commands.declaration.Group;
import dev.ebb.replication.link.Dialer;
import dev.ebb.server.config.AclFile;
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
import io.netty.buffer.ByteBufAllocator;
import java.io.IOException;
import java.security.SecureRandom;
import java.util.ArrayList;
import java.util.List;
import java.util.ServiceLoader;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.random.RandomGenerator;
import org.agrona.concurrent.EpochClock;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A node on real sockets, files and clocks. The thread that makes it owns it, and runs it. */
final class Server implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Server.class);

    private static final String CRASH = "a request of the program that embeds the server";
    private static final int REPORT_BYTES = 256 * 1024;

    /** Given up to log an OutOfMemoryError, for which a full heap would have no room. */
    private final List<byte[]> roomToReport = new ArrayList<>(List.of(new byte[REPORT_BYTES]));

    private final Directives directives = new Directives();

    private final List<ThreadWorker> workers = new ArrayList<>();
    private final DataFolder folder = new DataFolder(directives);
    private final PidFile pidFile = new PidFile(directives, folder);
    private final Tls tls = new Tls(folder, directives);
    private final Reactor reactor;
    private final Node node;
    private final IdleTargets migrationTargets;
    private final AclFile aclFile;
    private final Listeners listeners;
    private final Statistics statistics = new Statistics();
    private final List<Plugin> plugins = ServiceLoader.load(Plugin.class).stream()
            .map(ServiceLoader.Provider::get)
            .toList();
    private volatile boolean crashed;

    Server() {
        this(System::currentTimeMillis, ByteBufAllocator.DEFAULT, new DirectMemory());
    }

    /** For a server in another program's JVM, whose direct memory may hold garbage, and so cannot be measured. */
    Server(EpochClock wall, ByteBufAllocator buffers) {
        this(wall, buffers, MemorySource.SYSTEM);
    }

    private Server(EpochClock wall, ByteBufAllocator buffers, MemorySource memory) {
        reactor = new Reactor(buffers);
        Clock clock = new Clock(wall, System::nanoTime);
        RandomGenerator random = new SplittableRandom(new SecureRandom().nextLong());
        Dialer dialer = new SocketDialer(reactor, newWorker("resolver"), tls);
        node = new Node(
                new Host(
                        clock,
                        random,
                        new SecureRandom(),
                        memory,
                        folder,
                        this::newWorker,
                        dialer,
                        this::port,
                        this::pollDuringScript),
                directives,
                statistics);
        migrationTargets = new IdleTargets(clock, statistics);
        node.engine()
                .table()
                .add(
                        Group.GENERIC,
                        new MigrateCommand(migrationTargets, node.clients().gate()).all());
        ProcessFigures.report(statistics, node.engine().keyspace().memory(), clock);
        aclFile = new AclFile(node.engine().access().users(), folder, directives);
        node.engine().table().add(Group.SERVER, aclFile.commands());
        listeners = new Listeners(reactor, node.clients(), tls, folder, directives, statistics);
        plugins.forEach(plugin -> plugin.declare(directives));
    }

    Directives directives() {
        return directives;
    }

    Configuration configuration() {
        return node.configuration();
    }

    DataFolder folder() {
        return folder;
    }

    Node node() {
        return node;
    }

    /** Serves until it is shut down, and returns the exit status. However it ends, the reason is in the log by then. */
    int run() throws IOException {
        try {
            start();
            int status = serve();
            LOG.info("Stopped");
            return status;
        } catch (IOException e) {
            LOG.error("Cannot start: {}", e.getMessage());
            throw e;
        } catch (RuntimeException | Error e) {
            roomToReport.clear();
            LOG.error("Stopping at an internal error, so that it reaches no file and no replica", e);
            throw e;
        }
    }

    private void start() throws IOException {
        if (!configuration().ignored().isEmpty()) {
            LOG.warn(
                    "These directives have no effect in Ebb, and can be deleted: {}",
                    String.join(", ", configuration().ignored()));
        }
        folder.check();
        node.claimFiles();

        tls.load();
        listeners.open();
        offerToPlugins();
        // After the plug-ins, whose commands its rules have to cover.
        aclFile.start();
        pidFile.write();
        node.start();
        listeners.accept();
    }

    private int serve() {
        long waitNanos = Chore.AT_ONCE;
        try {
            while (node.shutdown().exitStatus().isEmpty()) {
                reactor.poll(waitNanos);
                if (crashed) {
                    LOG.info("Stopping with no save, on {}", CRASH);
                    return 1;
                }
                waitNanos = Math.min(node.turn(), migrationTargets.run());
            }
        } catch (Halt e) {
            // The status has been set.
        }
        return node.shutdown().exitStatus().getAsInt();
    }

    /** Any thread may call this. */
    void requestShutdown(String cause) {
        reactor.execute(() -> node.shutdown().begin(cause, Set.of(), () -> {}));
    }

    /** Runs a task on the server's thread, and a turn after it. Any thread may call this. */
    void execute(Runnable task) {
        reactor.execute(task);
    }

    /** Stops before the next turn, so nothing more reaches a file, a replica or a client. Any thread may call this. */
    void crash() {
        crashed = true;
        execute(() -> {});
    }

    @Override
    public void close() {
        plugins.forEach(Plugin::close);
        workers.forEach(ThreadWorker::close);
        reactor.close();
        node.close();
        migrationTargets.close();
        pidFile.close();
        folder.close();
    }

    private void offerToPlugins() throws IOException {
        PluginContext context = new PluginContext(
                node.engine(),
                node.clients(),
                node.shutdown(),
                directives,
                statistics,
                folder,
                listeners,
                tls,
                reactor);
        for (Plugin plugin : plugins) {
            Durability durability = plugin.start(context);
            if (durability != null) {
                node.useDurability(durability);
            }
        }
    }

    private void pollDuringScript() {
        reactor.pollSockets();
        if (crashed) {
            node.shutdown().halt(CRASH);
        }
    }

    /** The one that a replica announces. */
    private int port() {
        return tls.isForReplication() && tls.port() != 0 ? tls.port() : listeners.port();
    }

    private Worker newWorker(String name) {
        ThreadWorker worker = new ThreadWorker("ebb-" + name, reactor);
        workers.add(worker);
        return worker;
    }
}
