package dev.ebb.it.harness;

import dev.ebb.consensus.setup.PeerAddress;
import dev.ebb.lab.cluster.Loopback;
import java.net.BindException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;
import redis.clients.jedis.exceptions.JedisException;

/**
 * A consensus group, of three unless told otherwise, not started yet. Its members are {@linkplain Processes#restartable
 * embedded, except in a soak run}. A test that pauses one, or needs it killed in the middle of a write, takes {@link
 * #ofProcesses}.
 */
public final class Trio {
    private final List<Server> nodes = new ArrayList<>();
    private final List<String> peers = new ArrayList<>();
    private final Set<Server> down = new HashSet<>();
    private final Processes processes;
    private final Supplier<Server> newNode;

    public Trio(Processes processes, String... directives) {
        this(processes, 3, directives);
    }

    public Trio(Processes processes, int size, String... directives) {
        this(processes, size, () -> processes.restartable(directives));
    }

    private Trio(Processes processes, int size, Supplier<Server> newNode) {
        this.processes = processes;
        this.newNode = newNode;
        for (int i = 0; i < size; i++) {
            add();
        }
    }

    /** Each member is always a process of its own. */
    public static Trio ofProcesses(Processes processes, String... directives) {
        return new Trio(processes, 3, () -> processes.ebb(directives));
    }

    public List<Server> nodes() {
        return nodes;
    }

    /** Lists one more for every later start. */
    public Server add() {
        Server node = newNode.get();
        nodes.add(node);
        peers.add(node.address() + ":" + processes.freePort());
        return node;
    }

    public String peers() {
        return String.join(",", peers);
    }

    /** A member's {@code host:port:raftport}. */
    public String peerOf(Server node) {
        return peers.get(nodes.indexOf(node));
    }

    public Trio start() {
        nodes.forEach(this::launch);
        awaitWhole();
        return this;
    }

    /** Starts a member, and does not wait for it to join. */
    public Server launch(Server node, String... moreDirectives) {
        down.remove(node);
        String[] directives = Stream.concat(Stream.of("--consensus-peers", peers()), Stream.of(moreDirectives))
                .toArray(String[]::new);
        if (!node.isEmbedded()) {
            return node.launch(directives);
        }
        awaitRaftPort(node);
        return node.start(directives);
    }

    /** A clean stop, as by SIGTERM. */
    public Server stop(Server node) {
        down.add(node);
        return node.stop();
    }

    public Server kill(Server node) {
        down.add(node);
        return node.kill();
    }

    public boolean isRunning(Server node) {
        return !down.contains(node);
    }

    public Server leader() {
        return Patience.await("a leader")
                .ignoreExceptionsInstanceOf(JedisException.class)
                .until(
                        () -> running()
                                .filter(node -> node.info()
                                        .says("consensus_leader", node.address().toString()))
                                .findFirst(),
                        Optional::isPresent)
                .orElseThrow();
    }

    public List<Server> followers() {
        Server leader = leader();
        return running().filter(node -> node != leader).toList();
    }

    /** Waits until all that run are members, and have applied all that the leader has committed. */
    public void awaitWhole() {
        Patience.await("the group to be whole")
                .ignoreExceptionsInstanceOf(JedisException.class)
                .until(() -> {
                    Server leader = leader();
                    long committed = leader.info().number("consensus_commit_index");
                    return running()
                            .map(Server::info)
                            .allMatch(info -> info.number("consensus_members") == nodes.size()
                                    && info.says(
                                            "consensus_leader", leader.address().toString())
                                    && (info.says("role", "master") || info.says("master_link_status", "up"))
                                    && info.number("consensus_applied_index") >= committed);
                });
    }

    /** A member waits only so long for Ratis to close. Ratis frees the port after it has unlocked its folder. */
    private void awaitRaftPort(Server node) {
        int port = PeerAddress.parse(peerOf(node)).raftPort();
        Patience.await("the Raft port " + port + " to be free")
                .ignoreExceptionsInstanceOf(BindException.class)
                .untilAsserted(() -> new ServerSocket(port, 0, InetAddress.getByName(Loopback.HOST)).close());
    }

    private Stream<Server> running() {
        return nodes.stream().filter(node -> !down.contains(node));
    }
}
