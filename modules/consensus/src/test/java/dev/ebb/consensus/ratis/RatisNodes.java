package dev.ebb.consensus.ratis;

import static org.awaitility.Awaitility.await;

import dev.ebb.base.settings.Directives;
import dev.ebb.consensus.setup.ConsensusSettings;
import dev.ebb.consensus.setup.Endpoint;
import dev.ebb.consensus.setup.PeerAddress;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.IntStream;

/** The Raft of three nodes in this JVM, on loopback, with no server above it. None is started yet. */
final class RatisNodes implements AutoCloseable {
    static final Duration PATIENCE = Duration.ofSeconds(60);

    private final List<PeerAddress> addresses =
            IntStream.rangeClosed(1, 3).mapToObj(RatisNodes::newAddress).toList();
    private final Map<PeerAddress, RatisRaft> running = new ConcurrentHashMap<>();
    private final Path folder;

    RatisNodes(Path folder) {
        this.folder = folder;
    }

    static void until(String what, Callable<Boolean> condition) {
        await(what).atMost(PATIENCE).pollInterval(Duration.ofMillis(20)).until(condition);
    }

    PeerAddress address(int node) {
        return addresses.get(node);
    }

    RatisRaft start(int node) throws IOException {
        return start(node, Map.of());
    }

    RatisRaft start(int node, Map<String, String> configuration) throws IOException {
        Directives directives = new Directives();
        ConsensusSettings settings = new ConsensusSettings(directives);
        directives
                .find("consensus-peers")
                .configure(addresses.stream().map(PeerAddress::toString).toList());
        configuration.forEach((name, value) -> directives.find(name).configure(List.of(value)));
        Path own = Files.createDirectories(folder.resolve("node-" + node));
        RatisRaft raft = new RatisRaft(own, new Endpoint(address(node), null), settings, null, () -> {});
        running.put(address(node), raft);
        return raft;
    }

    void stop(int node) {
        running.remove(address(node)).close();
    }

    @Override
    public void close() {
        running.values().forEach(RatisRaft::close);
    }

    /** Its Raft port is below those that outgoing connections take, so it is still free at a restart. */
    private static PeerAddress newAddress(int node) {
        int port = ThreadLocalRandom.current()
                .ints(1000, 24_000 + 2000 * node, 26_000 + 2000 * node)
                .filter(RatisNodes::isFree)
                .findFirst()
                .orElseThrow();
        return PeerAddress.parse("127.0.0.1:" + node + ":" + port);
    }

    private static boolean isFree(int port) {
        try (ServerSocket probe = new ServerSocket(port, 1, InetAddress.getLoopbackAddress())) {
            return true;
        } catch (IOException e) {
            return false;
        }
    }
}
