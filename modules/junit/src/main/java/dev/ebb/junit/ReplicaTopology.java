package dev.ebb.junit;

import dev.ebb.lab.cluster.Loopback;
import dev.ebb.lab.links.Route;
import dev.ebb.replication.Replication;
import dev.ebb.replication.link.Address;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.function.Function;

/** A primary and its asynchronous replicas. Only a call of {@link #promote} changes which node is the primary. */
final class ReplicaTopology extends Topology {
    private static final long POLL_NANOS = 500_000;

    private record Progress(String history, long offset) {}

    /** The nodes that were paused during a promotion. Each is told of it when it resumes. */
    private final Set<NodeSlot> missedPromotion = new HashSet<>();

    private NodeSlot primary;

    private ReplicaTopology(List<Route> routes, NodeSettings settings) {
        super(routes, routes, settings);
        primary = members().get(0);
    }

    static ReplicaTopology of(int size, NodeSettings settings) {
        return new ReplicaTopology(nodeRoutes(size, Loopback.freePorts(2 * size)), settings);
    }

    @Override
    List<List<NodeSlot>> groups() {
        return List.of(members());
    }

    @Override
    List<NodeSlot> groupOf(String key) {
        return members();
    }

    @Override
    synchronized NodeSlot primaryOf(List<NodeSlot> group) {
        return primary;
    }

    @Override
    ClientMode clientMode() {
        return ClientMode.STANDALONE;
    }

    @Override
    synchronized List<String> prepareStart(NodeSlot member) {
        missedPromotion.remove(member);
        List<String> arguments = new ArrayList<>(List.of("--replica-announce-port " + member.linkPort()));
        if (!member.equals(primary)) {
            arguments.add("--replicaof " + Loopback.HOST + " " + primary.linkPort());
        }
        return arguments;
    }

    @Override
    void form() {
        awaitReplication();
    }

    @Override
    synchronized void promote(NodeSlot heir) {
        checkPromotable(heir);
        noteLastingFault();
        tell(heir, Replication::promote);
        primary = heir;
        members().stream().filter(NodeSlot::isPaused).forEach(missedPromotion::add);
        members().forEach(this::repoint);
    }

    @Override
    synchronized void resume(NodeSlot member) {
        super.resume(member);
        if (missedPromotion.remove(member)) {
            repoint(member);
        }
    }

    @Override
    void awaitReplication() {
        long startNanos = System.nanoTime();
        long offset = primaryProgress().offset;
        for (NodeSlot member : members()) {
            while (lags(member, offset)) {
                if (System.nanoTime() - startNanos > PATIENCE.toNanos()) {
                    throw new IllegalStateException(member.name() + " has not caught up with "
                            + primaryOf(members()).name() + " in " + PATIENCE.toSeconds()
                            + " seconds; if there is a password, it needs masterauth");
                }
                LockSupport.parkNanos(POLL_NANOS);
            }
        }
    }

    /** A node that takes itself for a primary is left alone. */
    private void repoint(NodeSlot member) {
        Address address = new Address(Loopback.HOST, primary.linkPort());
        tell(member, replication -> {
            if (replication.primary() != null && !address.equals(replication.primary())) {
                replication.follow(address);
            }
        });
    }

    private synchronized boolean lags(NodeSlot member, long offset) {
        // The id is read each time, because the primary takes a new one when its first replica connects.
        String history = primaryProgress().history;
        return !isCut(member, primary)
                && ask(
                                member,
                                replica -> replica.primary() != null
                                        && (replica.isCutOff()
                                                || !replica.id().equals(history)
                                                || replica.offset() < offset))
                        .orElse(false);
    }

    private synchronized Progress primaryProgress() {
        checkOpen();
        return ask(primary, replication -> new Progress(replication.id(), replication.offset()))
                .orElseThrow(() ->
                        new IllegalStateException("the primary, " + primary.name() + ", is " + primary.whyAbsent()));
    }

    /** Empty while the node is down or paused. */
    private static <T> Optional<T> ask(NodeSlot member, Function<Replication, T> question) {
        return member.awake().flatMap(server -> server.onReplication(question));
    }

    /** Does nothing while the node is down or paused. */
    private static void tell(NodeSlot member, Consumer<Replication> order) {
        ask(member, replication -> {
            order.accept(replication);
            return true;
        });
    }
}
