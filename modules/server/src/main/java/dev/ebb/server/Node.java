package dev.ebb.server;

import dev.ebb.base.time.Chore;
import dev.ebb.server.clients.Clients;
import dev.ebb.server.clients.Connection;
import dev.ebb.server.plugin.Durability;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletionStage;

/**
 * One server without its sockets and threads: a {@link NodeCore}, a {@link Durability}, and the order in which they
 * work in a turn of the event loop. {@link Server} runs it on real sockets, and the simulations on simulated ones.
 */
public final class Node implements AutoCloseable {
    private final NodeCore core;
    private final Clients clients;
    private final Durability durability;
    private final List<Chore> chores = new ArrayList<>();

    /** @param durability has been built on that core. The node closes both. */
    public Node(NodeCore core, Durability durability) {
        this.core = core;
        this.durability = durability;
        clients = core.clients();
        chores.add(durability);
        chores.addAll(core.engine().chores());
        chores.add(clients);
        chores.add(core.trafficRates());
    }

    Durability durability() {
        return durability;
    }

    /** Begins to load the data, which goes on in the turns that follow. It returns what {@link Durability#start} does. */
    public CompletionStage<Void> start() throws IOException {
        core.renames().apply();
        return durability.start();
    }

    /** Does all that follows the reading of sockets, and returns the nanoseconds until the next turn is due. */
    public long turn() {
        clients.serveAfterReading();
        long waitNanos = Chore.IDLE;
        for (int i = 0; i < chores.size(); i++) {
            waitNanos = Math.min(waitNanos, chores.get(i).run());
        }
        waitNanos = Math.min(waitNanos, durability.beforeReplies());
        waitNanos = Math.min(waitNanos, clients.flush());
        durability.afterReplies();
        return waitNanos;
    }

    @Override
    public void close() {
        clients.all().forEach(Connection::close);
        durability.close();
        core.close();
    }
}
