package dev.ebb.junit;

import dev.ebb.client.Client;
import dev.ebb.lab.cluster.Folders;
import dev.ebb.lab.links.LinkEnds;
import dev.ebb.lab.links.LinkFaults;
import dev.ebb.lab.links.LinkProxy;
import dev.ebb.lab.links.Route;
import dev.ebb.server.EmbeddedServer;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;

/**
 * The nodes of an {@link EmbeddedEbb}, the faults on their links, and the clock that they share. A subclass says how
 * the nodes copy their data, and so who the primary is.
 *
 * <p>This object's lock guards all of that. A method that waits for the nodes takes the lock only for each look at
 * them, so that another thread can cut, heal or crash meanwhile.
 */
abstract class Topology {
    static final Duration PATIENCE = Duration.ofSeconds(30);

    private final AtomicLong clockOffsetMs = new AtomicLong();
    private final List<NodeSlot> members;
    private final NodeSettings settings;
    private final Path folder;
    private final LinkProxy links;
    private LinkFaults faults = LinkFaults.NONE;
    private boolean hasSeenLastingFault;
    private boolean closed;

    /** @param proxied the routes by which the nodes reach each other */
    Topology(List<Route> nodes, List<Route> proxied, NodeSettings settings) {
        this.settings = settings;
        try {
            folder = Files.createTempDirectory("ebb-embedded-");
            try {
                links = LinkProxy.open(proxied);
            } catch (IOException e) {
                Files.delete(folder);
                throw e;
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e.getMessage(), e);
        }
        members = nodes.stream()
                .map(route -> new NodeSlot(route, folder.resolve(route.target())))
                .toList();
    }

    /** Names so many nodes. They take twice as many consecutive ports: first those for clients, then the proxy's. */
    static List<Route> nodeRoutes(int size, int firstPort) {
        return IntStream.range(0, size)
                .mapToObj(i -> Route.to("node-" + (i + 1), firstPort + i, firstPort + size + i))
                .toList();
    }

    /** The sets of nodes that hold the same data. There are several only in a sharded cluster. */
    abstract List<List<NodeSlot>> groups();

    /** The one of the {@link #groups} that holds this key. */
    abstract List<NodeSlot> groupOf(String key);

    abstract NodeSlot primaryOf(List<NodeSlot> group);

    abstract void promote(NodeSlot heir);

    abstract void awaitReplication();

    /** How a client finds the primary. */
    abstract ClientMode clientMode();

    /** Comes before each start of a node, and returns the arguments that give it its place among the others. */
    abstract List<String> prepareStart(NodeSlot member);

    /** Comes once, after every node has started, and returns when they are ready for a test. */
    abstract void form();

    /** The faults that the proxy applies, given those that the user has asked for. */
    LinkFaults faultsInForce(LinkFaults wanted) {
        return wanted;
    }

    /** Starts every node. If that fails, nothing is left. */
    final void start() {
        try {
            members.forEach(this::launch);
            form();
        } catch (RuntimeException e) {
            close();
            throw e;
        }
    }

    final List<NodeSlot> members() {
        return members;
    }

    final NodeSettings settings() {
        return settings;
    }

    /** A connection on which the default user is logged in. */
    final Client connect(NodeSlot member) throws IOException {
        return settings.login().connect(member.address(), PATIENCE);
    }

    final synchronized void crash(NodeSlot member) {
        if (!closed) {
            member.crash();
            noteLastingFault();
            applyFaults();
        }
    }

    final synchronized void restart(NodeSlot member) {
        checkOpen();
        crash(member);
        launch(member);
    }

    final synchronized void pause(NodeSlot member) {
        checkOpen();
        member.pause();
        applyFaults();
    }

    synchronized void resume(NodeSlot member) {
        checkOpen();
        member.resume();
        applyFaults();
    }

    final synchronized void changeFaults(UnaryOperator<LinkFaults> change) {
        checkOpen();
        faults = change.apply(faults);
        applyFaults();
    }

    final synchronized boolean isCut(NodeSlot one, NodeSlot other) {
        return faults.cuts().contains(new LinkEnds(one.name(), other.name()));
    }

    final synchronized void advanceClock(Duration time) {
        checkOpen();
        clockOffsetMs.addAndGet(time.toMillis());
        members.forEach(member -> member.awake().ifPresent(EmbeddedServer::wake));
    }

    final long clockOffsetMs() {
        return clockOffsetMs.get();
    }

    /** Takes back every advance since {@link #clockOffsetMs} gave this value. */
    final void rewindClockTo(long offsetMs) {
        clockOffsetMs.set(offsetMs);
    }

    /** A lasting fault may have broken a client's connections, or left them on a node that is no longer the primary. */
    final synchronized void noteLastingFault() {
        hasSeenLastingFault = true;
    }

    /** Whether every node runs, every link is whole, and there has been no lasting fault. */
    final synchronized boolean isUndisturbed() {
        return !hasSeenLastingFault
                && faults.equals(LinkFaults.NONE)
                && members.stream().allMatch(NodeSlot::isAwake);
    }

    /** Heals all links, resumes the nodes that are paused, and starts those that are down. */
    final synchronized void endFaults() {
        if (!closed) {
            changeFaults(all -> LinkFaults.NONE);
            members.forEach(this::resume);
            members.stream().filter(member -> !member.isAwake()).forEach(this::launch);
        }
    }

    final synchronized void close() {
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

    final synchronized void checkOpen() {
        if (closed) {
            throw new IllegalStateException("this EmbeddedEbb has been closed");
        }
    }

    final synchronized void checkPromotable(NodeSlot heir) {
        checkOpen();
        if (!heir.isAwake()) {
            throw new IllegalStateException(heir.name() + " is " + heir.whyAbsent() + ", so it cannot be promoted");
        }
    }

    private synchronized void launch(NodeSlot member) {
        List<String> arguments = new ArrayList<>(settings.arguments());
        arguments.addAll(prepareStart(member));
        member.start(arguments, () -> System.currentTimeMillis() + clockOffsetMs.get());
    }

    private void applyFaults() {
        LinkFaults inForce = faultsInForce(faults);
        // Nodes that elect their primary may elect another one meanwhile.
        if (clientMode() != ClientMode.STANDALONE && !inForce.equals(LinkFaults.NONE)) {
            noteLastingFault();
        }
        links.apply(inForce);
    }
}
