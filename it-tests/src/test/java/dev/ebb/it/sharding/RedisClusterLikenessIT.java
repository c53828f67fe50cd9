package dev.ebb.it.sharding;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import dev.ebb.base.bytes.Words;
import dev.ebb.base.seeds.Seeds;
import dev.ebb.client.Client;
import dev.ebb.it.harness.Caller;
import dev.ebb.it.harness.Patience;
import dev.ebb.it.harness.Processes;
import dev.ebb.it.harness.Programs;
import dev.ebb.it.harness.Server;
import dev.ebb.it.harness.ShardedCluster;
import dev.ebb.resp.Reply;
import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.assertj.core.api.SoftAssertions;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/** Sends the same requests to Ebb and to a real Redis Cluster. Each has two shards, of which the first has two replicas. */
@Execution(ExecutionMode.SAME_THREAD)
class RedisClusterLikenessIT {
    private static final int LEADER = 0;
    private static final int FOLLOWER = 1;
    private static final int OTHER_LEADER = 3;
    private static final List<String> ROLES = List.of("LEADER", "FOLLOWER", "FOLLOWER", "OTHER");

    @RegisterExtension
    final Processes processes = new Processes();

    private final Map<Server, String> ids = new HashMap<>();
    private List<Server> ebb = List.of();
    private List<Server> redis = List.of();

    @TestFactory
    Stream<DynamicTest> ebbAnswersAsRedisClusterDoes() {
        redis = Stream.generate(this::startRedis).limit(ROLES.size()).toList();
        introduceRedisNodes();
        ShardedCluster cluster = new ShardedCluster(processes, List.of(3, 1)).start();
        List<Server> followers = cluster.shard(0).followers();
        ebb = List.of(
                cluster.shard(0).leader(),
                followers.get(0),
                followers.get(1),
                cluster.shard(1).leader());
        attachRedisReplicas();
        return Stream.of(
                dynamicTest("a leader's replies and errors", () -> compare(LEADER, requestsIn("to-a-leader.txt"))),
                dynamicTest("a follower's replies and errors", this::compareFollowers),
                dynamicTest("the layout in RESP2", () -> compareLayouts("2")),
                dynamicTest("the layout in RESP3", () -> compareLayouts("3")),
                dynamicTest("the slots of keys", this::compareSlots),
                dynamicTest("INFO has each field once", this::checkInfoFields));
    }

    private void checkInfoFields() {
        for (Server node : ebb) {
            assertThat(node.client()
                            .info("everything")
                            .lines()
                            .filter(line -> line.contains(":"))
                            .map(line -> line.split(":")[0]))
                    .contains("instantaneous_ops_per_sec")
                    .doesNotHaveDuplicates();
        }
    }

    private Server startRedis() {
        return processes
                .redis("--cluster-enabled", "yes", "--cluster-port", "" + processes.freePort(), "--save", "")
                .start();
    }

    private void introduceRedisNodes() {
        Caller leader = new Caller(redis.get(LEADER));
        leader.call("CLUSTER", "ADDSLOTSRANGE", "0", "8191");
        redis.get(OTHER_LEADER).client().clusterAddSlotsRange(8192, 16383);
        for (Server other : redis.subList(FOLLOWER, redis.size())) {
            String busPort = other.client().configGet("cluster-port").get("cluster-port");
            leader.call("CLUSTER", "MEET", other.address().getHost(), "" + other.port(), busPort);
        }
    }

    private void attachRedisReplicas() {
        String leaderId = redis.get(LEADER).client().clusterMyId();
        for (Server replica : redis.subList(FOLLOWER, OTHER_LEADER)) {
            Caller caller = new Caller(replica);
            Patience.await("Redis's replica to know its primary")
                    .until(() -> caller.call("CLUSTER", "REPLICATE", leaderId).equals("OK"));
        }
        Patience.await("Redis's cluster to be up")
                .until(() -> redis.stream()
                        .allMatch(node -> node.client().clusterInfo().contains("cluster_state:ok")));
        redis.get(FOLLOWER).awaitSyncWith(redis.get(LEADER));
    }

    private void compareFollowers() throws IOException {
        redis.get(FOLLOWER).awaitSyncWith(redis.get(LEADER));
        ebb.get(FOLLOWER).awaitSyncWith(ebb.get(LEADER));
        compare(FOLLOWER, requestsIn("to-a-follower.txt"));
    }

    /** Redis's nodes learn of a replica's offset by gossip, and list it in CLUSTER SLOTS only then. */
    private void compareLayouts(String protocol) {
        for (int role : List.of(LEADER, FOLLOWER, OTHER_LEADER)) {
            Patience.await("the layouts to be alike")
                    .untilAsserted(
                            () -> assertThat(layout(ebb, role, protocol)).isEqualTo(layout(redis, role, protocol)));
        }
    }

    private List<String> layout(List<Server> nodes, int role, String protocol) throws IOException {
        try (Client client = connect(nodes.get(role))) {
            Reply hello = client.ask("HELLO", protocol);
            Reply lines = client.ask("CLUSTER", "NODES");
            Reply info = client.ask("CLUSTER", "INFO");
            Stream<Object> parts = Stream.of(
                    hello.items().get(hello.items().indexOf(Reply.bulk("mode")) + 1),
                    client.info().text("redis_mode"),
                    client.info().text("cluster_enabled"),
                    client.ask("CLUSTER", "MYID"),
                    client.ask("CLUSTER", "MYSHARDID").text().length(),
                    client.ask("CLUSTER", "SLOTS"),
                    client.ask(
                            "CLUSTER",
                            "REPLICAS",
                            nodes.get(OTHER_LEADER).client().clusterMyId()),
                    client.ask("CLUSTER", "SLAVES", nodes.get(FOLLOWER).client().clusterMyId()),
                    lines.getClass(),
                    info.getClass(),
                    info.text().lines().limit(7).toList());
            // Redis lists shards and nodes in no particular order.
            Reply replicas =
                    client.ask("CLUSTER", "REPLICAS", nodes.get(LEADER).client().clusterMyId());
            return Stream.of(
                            parts,
                            replicas.items().stream(),
                            client.ask("CLUSTER", "SHARDS").items().stream(),
                            lines.text().lines())
                    .<Object>flatMap(some -> some)
                    .map(part -> anonymize(nodes, part)
                            .replaceAll("(replication-offset\\D+)\\d+", "$1N")
                            .replaceAll("@\\d+", "@BUS")
                            .replaceAll("\\d+ \\d+ \\d+ connected", "PING PONG EPOCH connected"))
                    .sorted()
                    .toList();
        }
    }

    private void compareSlots() throws IOException {
        Random random = new Random(Seeds.ofRun());
        List<String> keys = new ArrayList<>(List.of("", "{}", "{}{a}", "{{a}}", "}{a}", "{a}{b}", "{a", "a}"));
        for (int i = 0; i < 1000; i++) {
            keys.add(random.ints(random.nextInt(20), 0, 400)
                    .mapToObj(letter -> letter < 300 ? Character.toString(letter) : letter < 350 ? "{" : "}")
                    .collect(Collectors.joining()));
        }
        compare(
                LEADER,
                keys.stream().map(key -> List.of("CLUSTER", "KEYSLOT", key)).toList());
    }

    private void compare(int role, List<List<String>> requests) throws IOException {
        SoftAssertions each = new SoftAssertions();
        try (Client toEbb = connect(ebb.get(role));
                Client toRedis = connect(redis.get(role))) {
            for (List<String> request : requests) {
                String[] words = request.toArray(String[]::new);
                String actual = anonymize(ebb, toEbb.ask(words));
                String expected = anonymize(redis, toRedis.ask(words));
                each.assertThat(actual).as("%s", request).isEqualTo(expected);
            }
        }
        each.assertAll();
    }

    /** Puts each node's role in the place of its port and its id. */
    private String anonymize(List<Server> nodes, Object reply) {
        String text = reply.toString();
        for (int role = 0; role < nodes.size(); role++) {
            text = text.replace(
                            ids.computeIfAbsent(
                                    nodes.get(role), node -> node.client().clusterMyId()),
                            ROLES.get(role) + "-ID")
                    .replace("" + nodes.get(role).port(), ROLES.get(role) + "-PORT");
        }
        return text;
    }

    private static List<List<String>> requestsIn(String file) throws IOException {
        return Files.readAllLines(Programs.checkout().resolve("it-tests/src/test/resources/cluster/" + file)).stream()
                .filter(line -> !line.startsWith("#"))
                .map(Words::split)
                .toList();
    }

    private static Client connect(Server node) throws IOException {
        return Client.connect(node.address().getHost(), node.port(), Patience.LIMIT);
    }
}
