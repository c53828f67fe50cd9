package dev.ebb.it.consensus;

import static dev.ebb.it.harness.Patience.await;

import dev.ebb.client.Info;
import dev.ebb.it.harness.Caller;
import dev.ebb.it.harness.Patience;
import dev.ebb.it.harness.Processes;
import dev.ebb.it.harness.Programs;
import dev.ebb.it.harness.Server;
import dev.ebb.lab.links.LinkFaults;
import dev.ebb.lab.links.LinkProxy;
import dev.ebb.lab.links.RaftLinks;
import dev.ebb.lab.links.Route;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import redis.clients.jedis.DefaultJedisClientConfig;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.exceptions.JedisException;

/** A group of three as an operator would run it, from conf/consensus.conf with a password and metrics. Its Raft links can be cut. */
final class GuardedGroup implements AutoCloseable {
    static final String PASSWORD = "sesame";

    private final HttpClient http = HttpClient.newHttpClient();
    private final List<Server> nodes;
    private final RaftLinks links;
    private final LinkProxy proxy;
    private final int firstMetricsPort;

    GuardedGroup(Processes processes) throws IOException {
        String file = Programs.checkout().resolve("conf/consensus.conf").toString();
        nodes = Stream.generate(() -> processes.restartable(file, "--requirepass", PASSWORD))
                .limit(3)
                .toList();
        links = new RaftLinks(
                nodes.stream().map(node -> Route.to(name(node), node.port(), 0)).toList(),
                processes.freePorts(RaftLinks.portsFor(nodes.size())));
        firstMetricsPort = processes.freePorts(nodes.size());
        proxy = LinkProxy.open(links.routes());
    }

    static String name(Server node) {
        return node.address().toString();
    }

    static <T> T ask(Server node, Function<Jedis, T> question) {
        try (Jedis jedis = new Jedis(
                node.address(),
                DefaultJedisClientConfig.builder()
                        .password(PASSWORD)
                        .timeoutMillis((int) Patience.LIMIT.toMillis())
                        .build())) {
            return question.apply(jedis);
        }
    }

    static Info info(Server node) {
        return Info.parse(ask(node, jedis -> jedis.info("replication")));
    }

    List<Server> nodes() {
        return nodes;
    }

    List<String> names() {
        return nodes.stream().map(GuardedGroup::name).toList();
    }

    List<Server> allBut(Server node) {
        return nodes.stream().filter(other -> other != node).toList();
    }

    void start(Server node) {
        List<String> directives = new ArrayList<>(links.directives(nodes.indexOf(node)));
        directives.addAll(List.of("--metrics-port", Integer.toString(metricsPort(node))));
        node.start(directives.toArray(String[]::new));
    }

    void stop(Server node) {
        node.client().auth(PASSWORD);
        node.stop();
    }

    /** Clients still reach it. */
    void cutOff(Server node) {
        proxy.apply(LinkFaults.NONE.cutting(LinkFaults.between(List.of(name(node)), names())));
    }

    void heal() {
        proxy.apply(LinkFaults.NONE);
    }

    Server leaderAmong(List<Server> running) {
        return await("a leader")
                .ignoreExceptionsInstanceOf(JedisException.class)
                .until(
                        () -> running.stream()
                                .filter(node -> info(node).says("consensus_leader", name(node)))
                                .findFirst(),
                        Optional::isPresent)
                .orElseThrow();
    }

    /** Waits until every member finds all three fit, and returns the leader. */
    Server awaitFit() {
        await("all to be fit")
                .ignoreExceptionsInstanceOf(JedisException.class)
                .until(() -> nodes.stream().allMatch(node -> states(node).equals(List.of("fit", "fit", "fit"))));
        return leaderAmong(nodes);
    }

    /** The members' states in CONSENSUS STATUS. */
    static List<String> states(Server node) {
        return Pattern.compile("state, ([a-z-]+)")
                .matcher(status(node))
                .results()
                .map(found -> found.group(1))
                .toList();
    }

    static String status(Server node) {
        Caller caller = new Caller(node);
        caller.call("AUTH", PASSWORD);
        String status = caller.call("CONSENSUS", "STATUS");
        caller.call("QUIT");
        return status;
    }

    HttpResponse<String> get(Server node, String path) {
        URI uri = URI.create("http://127.0.0.1:" + metricsPort(node) + path);
        return http.sendAsync(
                        HttpRequest.newBuilder(uri).timeout(Patience.LIMIT).build(),
                        HttpResponse.BodyHandlers.ofString())
                .join();
    }

    @Override
    public void close() {
        proxy.close();
    }

    private int metricsPort(Server node) {
        return firstMetricsPort + nodes.indexOf(node);
    }
}
