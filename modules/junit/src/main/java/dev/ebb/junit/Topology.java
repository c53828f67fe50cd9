package dev.ebb.junit;

import dev.ebb.lab.cluster.Folders;
import dev.ebb.lab.cluster.Loopback;
import dev.ebb.lab.links.LinkEnds;
import dev.ebb.lab.links.LinkFaults;
import dev.ebb.lab.links.LinkProxy;
import dev.ebb.lab.links.Route;
import dev.ebb.replication.Replication;
import dev.ebb.server.EmbeddedServer;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;

/**
 * The nodes of an {@link EmbeddedEbb}: which one is the primary, the faults on their links, and the clock that they
 * share.
 */
final class Topology {
    private static final Duration PATIENCE = Duration.ofSeconds(30);
    private static final long POLL_NANOS = 500_000;

    private record Progress(String history, long offset) {}

    private final AtomicLong clockOffsetMs = new AtomicLong();
    private final List<NodeSlot> members;
    private final List<String> arguments;
    private final Path folder;
    private final LinkProxy links;
    private NodeSlot primary;
    private LinkFaults faults = LinkFaults.NONE;
    private boolean closed;

    private Topology(int size, List<String> arguments) throws IOException {
        this.arguments = arguments;
        int firstPort = Loopback.freePorts(2 * size);
        List<Route> routes = IntStream.range(0, size)
                .mapToObj(i -> Route.to("node-" + (i + 1), firstPort + i, firstPort + size + i))
                .toList();
        folder = Files.createTempDirectory("ebb-embedded-");
        try {
            links = LinkProxy.open(routes);
        } catch (IOException e) {
            Files.delete(folder);
            throw e;
        }
        members = routes.stream()
                .map(route -> new NodeSlot(route, folder.resolve(route.target())))
                .toList();
        primary = members.get(0);
    }

    static Topology start(int size, List<String> arguments) {
        Topology topology;
        try {
            topology = new Topology(size, arguments);
        } catch (IOException e) {
            throw new UncheckedIOException(e.getMessage(), e);
        }
        try {
            topology.members.forEach(topology::restart);
            topology.awaitReplication();
            return topology;
        } catch (RuntimeException e) {
            topology.close();
            throw e;
        }
    }

    List<NodeSlot> members() {
        return members;
    }

    synchronized NodeSlot primary() {
        return primary;
    }

    synchronized void crash(NodeSlot member) {
        member.crash();
    }

    synchronized void restart(NodeSlot member) {
        checkOpen();
        member.crash();
        member.start(arguments, primary, () -> System.currentTimeMillis() + clockOffsetMs.get());
    }

    synchronized void promote(NodeSlot heir) {
        checkOpen();
        if (!heir.tell(Replication::promote)) {
            throw new IllegalStateException(heir.name() + " is down, so it cannot be promoted");
        }
        primary = heir;
        for (NodeSlot member : members) {
            member.tell(replication -> {
                if (replication.primary() != null && !heir.linkAddress().equals(replication.primary())) {
                    replication.follow(heir.linkAddress());
                }
            });
        }
    }

    synchronized void advanceClock(Duration time) {
        checkOpen();
        clockOffsetMs.addAndGet(time.toMillis());
        members.forEach(member -> member.server().ifPresent(EmbeddedServer::wake));
    }

    synchronized void changeFaults(UnaryOperator<LinkFaults> change) {
        checkOpen();
        faults = change.apply(faults);
        links.apply(faults);
    }

    /** It holds no lock while it waits, so another thread can cut, heal or crash meanwhile. */
    void awaitReplication() {
        long startNanos = System.nanoTime();
        long offset = primaryProgress().offset;
        for (NodeSlot member : members) {
            while (lags(member, offset)) {
                if (System.nanoTime() - startNanos > PATIENCE.toNanos()) {
                    throw new IllegalStateException(member.name() + " has not caught up with "
                            + primary().name() + " in " + PATIENCE.toSeconds()
                            + " seconds; if there is a password, it needs masterauth");
                }
                LockSupport.parkNanos(POLL_NANOS);
            }
        }
    }

    synchronized void close() {
        if (closed) {
            return;
        }
        closed = true;
        members.forEach(NodeSlot::crash);
        links.close();
        try {
            Folders.delete(folder);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private synchronized boolean lags(NodeSlot member, long offset) {
        // The id is read each time, because the primary takes a new one when its first replica connects.
        String history = primaryProgress().history;
        return !faults.cuts().contains(new LinkEnds(member.name(), primary.name()))
                && member.ask(replica -> replica.primary() != null
                                && (replica.isCutOff() || !replica.id().equals(history) || replica.offset() < offset))
                        .orElse(false);
    }

    private synchronized Progress primaryProgress() {
        checkOpen();
        return primary.ask(replication -> new Progress(replication.id(), replication.offset()))
                .orElseThrow(() -> new IllegalStateException("the primary, " + primary.name() + ", is down"));
    }

    private void checkOpen() {
        if (closed) {
            throw new IllegalStateException("this EmbeddedEbb has been closed");
        }
    }
}
