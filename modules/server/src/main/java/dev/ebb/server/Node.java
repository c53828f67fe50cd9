package dev.ebb.server;

import dev.ebb.commands.declaration.Group;
import dev.ebb.commands.engine.Engine;
import dev.ebb.keyspace.settings.Directives;
import dev.ebb.keyspace.stats.Statistics;
import dev.ebb.keyspace.time.Chore;
import dev.ebb.server.clients.Clients;
import dev.ebb.server.clients.Connection;
import dev.ebb.server.lifecycle.Shutdown;
import dev.ebb.server.lifecycle.ShutdownCommand;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The parts of one server, put together, and the order in which they work. It has no socket or thread of its own. */
public final class Node implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Node.class);

    private final Host host;
    private final Engine engine;
    private final Clients clients;
    private final Shutdown shutdown;
    private final List<Chore> chores = new ArrayList<>();

    /** Declares the directives. They are configured before {@link #start()}. */
    public Node(Host host, Directives directives, Statistics statistics) {
        this.host = host;
        engine = new Engine(
                host.clock(), host.random(), host.disk(), host.workers().apply("snapshot"), directives, statistics);
        clients = new Clients(engine, directives, statistics);
        shutdown = new Shutdown(engine.dispatcher().pauses());
        shutdown.add(this::saveAtShutdown);
        engine.table().add(Group.SERVER, new ShutdownCommand(shutdown).all());
        chores.addAll(engine.chores());
        chores.add(clients);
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

    /** Begins to load the data, which goes on in the turns that follow. */
    public void start() throws IOException {
        if (host.disk().exists(engine.rdb().file())) {
            engine.rdb().load(engine.loader(), header -> {}, this::loaded);
        } else {
            loaded(null);
        }
    }

    /** Does all that follows the reading of sockets, and returns the nanoseconds until the next turn is due. */
    public long turn() {
        long waitNanos = Chore.IDLE;
        for (int i = 0; i < chores.size(); i++) {
            waitNanos = Math.min(waitNanos, chores.get(i).run());
        }
        engine.keyspace().effects().drain();
        return Math.min(waitNanos, clients.flush());
    }

    @Override
    public void close() {
        clients.all().forEach(Connection::close);
        engine.close();
    }

    private void loaded(@Nullable IOException failure) {
        if (failure == null) {
            LOG.info(
                    "Ready to accept connections, with {} keys",
                    engine.keyspace().size());
        } else {
            shutdown.fail("Cannot load the data: " + failure.getMessage());
        }
    }

    private void saveAtShutdown(Set<Shutdown.Option> options, Consumer<@Nullable IOException> done) {
        boolean wanted = options.contains(Shutdown.Option.SAVE)
                || (engine.rdb().hasRules() && !options.contains(Shutdown.Option.NOSAVE));
        // Half-loaded data must not replace the file that it is coming from.
        if (wanted && !engine.loader().isLoading()) {
            engine.rdb().saveAfresh(done);
        } else {
            done.accept(null);
        }
    }
}
