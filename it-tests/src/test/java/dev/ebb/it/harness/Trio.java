package dev.ebb.it.harness;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import redis.clients.jedis.exceptions.JedisException;

/** A consensus group of three, not started yet. */
public final class Trio {
    private final List<Server> nodes = new ArrayList<>();
    private final List<String> peers = new ArrayList<>();
    private final Set<Server> down = new HashSet<>();
    private final Processes processes;
    private final String[] directives;

    public Trio(Processes processes, String... directives) {
        this.processes = processes;
        this.directives = directives;
        for (int i = 0; i < 3; i++) {
            add();
        }
    }

    public List<Server> nodes() {
        return nodes;
    }

    /** Lists one more for every later start. */
    public Server add() {
        Server node = processes.ebb(directives);
        nodes.add(node);
        peers.add(node.address() + ":" + processes.freePort());
        return node;
    }

    public String peers() {
        return String.join(",", peers);
    }

    public Trio start() {
        nodes.forEach(this::launch);
        awaitWhole();
        return this;
    }

    public Server launch(Server node) {
        down.remove(node);
        return node.launch("--consensus-peers", peers());
    }

    public Server kill(Server node) {
        down.add(node);
        return node.kill();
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

    private Stream<Server> running() {
        return nodes.stream().filter(node -> !down.contains(node));
    }
}
