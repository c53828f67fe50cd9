package dev.ebb.replication;

import dev.ebb.base.io.MemoryDisk;
import dev.ebb.replication.link.Address;
import dev.ebb.replication.link.Dialer;
import dev.ebb.replication.link.PrimaryLink;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Servers joined by wires in memory, on clocks that move together. */
final class Network implements AutoCloseable {
    /** Enough for a chain of full syncs of a test's data. */
    private static final int TURNS_TO_SETTLE = 100;

    final List<Wire> wires = new ArrayList<>();
    /** How much one wire carries in a turn. */
    int packetBytes = Integer.MAX_VALUE;

    private final Map<Integer, TestServer> servers = new TreeMap<>();
    private long elapsedMs;
    private int starts;

    TestServer start(String... configuration) {
        return start(starts + 1, new MemoryDisk(), configuration);
    }

    TestServer replicaOf(TestServer primary, String... configuration) {
        TestServer replica = start(configuration);
        replica.follow(primary);
        settle();
        return replica;
    }

    /** Ends the server and every link, and starts another from its RDB file. */
    TestServer restart(TestServer server, String... configuration) {
        cutAll();
        server.close();
        TestServer next = start(server.port, server.disk, configuration);
        next.load();
        return next;
    }

    void cutAll() {
        wires.forEach(Wire::cut);
        wires.clear();
    }

    void turn() {
        wires.removeIf(wire -> !wire.carry(servers.get(wire.port), packetBytes));
        servers.values().forEach(TestServer::turn);
    }

    /** Gives turns while the clocks stand still. */
    void settle() {
        for (int i = 0; i < TURNS_TO_SETTLE; i++) {
            turn();
        }
    }

    void advance(long millis) {
        elapsedMs += millis;
        servers.values().forEach(server -> server.data.advance(millis));
    }

    void passSeconds(int seconds) {
        for (int i = 0; i < seconds; i++) {
            advance(1000);
            settle();
        }
    }

    @Override
    public void close() {
        servers.values().forEach(TestServer::close);
    }

    private TestServer start(int port, MemoryDisk disk, String... configuration) {
        TestServer server = new TestServer(port, ++starts, disk, this::dial, configuration);
        server.data.advance(elapsedMs);
        servers.put(port, server);
        return server;
    }

    private PrimaryLink dial(Address address, Dialer.Listener listener) {
        Wire wire = new Wire(address.port(), listener);
        wires.add(wire);
        return wire.replicaEnd;
    }
}
