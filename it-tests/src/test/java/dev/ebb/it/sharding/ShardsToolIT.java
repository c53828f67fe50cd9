package dev.ebb.it.sharding;

import static dev.ebb.it.harness.LocalCluster.assertFails;
import static dev.ebb.it.harness.Patience.await;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.client.Client;
import dev.ebb.client.NodeDialer;
import dev.ebb.it.harness.Caller;
import dev.ebb.it.harness.EmbeddedTool;
import dev.ebb.it.harness.Outcome;
import dev.ebb.it.harness.Patience;
import dev.ebb.it.harness.Processes;
import dev.ebb.it.harness.Programs;
import dev.ebb.it.harness.Server;
import dev.ebb.it.harness.ShardedCluster;
import dev.ebb.it.harness.Trio;
import dev.ebb.lab.cluster.Loopback;
import dev.ebb.lab.shards.ShardAdmin;
import dev.ebb.lab.shards.ShardsStatus;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.nio.file.Files;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import redis.clients.jedis.JedisCluster;

/** The procedures of docs/sharding.md, with {@code ebb shards}. */
class ShardsToolIT {
    private static final int KEYS = 2000;
    private static final String VALUE = "v".repeat(1000);

    @RegisterExtension
    final Processes processes = new Processes();

    @Test
    void existingDataIsShardedAndTheClusterGrowsAndShrinks() {
        ShardedCluster groups = new ShardedCluster(processes, List.of(1, 1, 1));
        Trio old = groups.shard(1);
        Server withData = old.launch(old.nodes().get(0), "--cluster-enabled", "no");
        fill(old.leader());
        old.stop(withData);
        groups.startGroups();
        String empty = address(groups, 0);
        String first = address(groups, 1);
        String later = address(groups, 2);

        assertThat(run("create", empty, first)).containsPattern("0 +" + first + " +1 of 1 +8,192 .* 0-8191\n");
        assertThat(run("add", empty, later)).containsPattern("2 +" + later + " +1 of 1 +0 ");
        String before = run("status", later, "--json");
        assertThat(run("rebalance", later, "--dry-run")).contains("shard 0  shard 2", "shard 1  shard 2");
        assertThat(status(groups).shard(2).orElseThrow().slots().isEmpty()).isTrue();
        assertThat(before).contains("\"healthy\":true", "\"ranges\":\"8192-16383\"", "\"move\":null");

        run("rebalance", later);
        assertThat(status(groups).shards())
                .allSatisfy(shard -> assertThat(shard.keys()).isBetween(650L, 685L));
        assertThat(run("rebalance", later)).startsWith("No slot has to move.");
        long epoch = status(groups).epoch();
        run("create", empty, first);
        assertThat(status(groups).epoch()).isEqualTo(epoch);
        assertThat(EmbeddedTool.run("top", first, "--count", "1", "--interval", "10")
                        .out())
                .containsPattern("2 +" + later + " +1 of 1 ");

        assertThat(run("move", first, "--slots", "0-4095", "--to", later)).containsPattern("shard 0 +shard 2 +4,096");
        assertThat(withData.client().info("cluster"))
                .contains("shard_number:0", "shards_known:3", "shard_moves_released:3", "shard_move_phase:none");
        assertFails(attempt("remove", later, first), "shard 0 keeps the map");
        run("remove", later, later);
        assertThat(status(groups).shards())
                .hasSize(2)
                .allSatisfy(shard -> assertThat(shard.keys()).isBetween(980L, 1020L));
        try (var client = new JedisCluster(withData.address())) {
            IntStream.range(0, KEYS)
                    .forEach(i -> assertThat(client.get("key:" + i)).isEqualTo(VALUE));
        }

        assertThat(run("add", first, later)).containsPattern("3 +" + later);
    }

    @Test
    void createRefusesWhatCannotWorkBeforeItChangesAnythingAndGoesOnAfterAnInterruption() {
        ShardedCluster groups = new ShardedCluster(processes, List.of(1, 1));
        String one = address(groups, 0);
        String other = address(groups, 1);
        assertFails(attempt("create", one), "could not connect to " + one);
        for (Trio group : groups.shards()) {
            group.launch(group.nodes().get(0), "--cluster-enabled", "no");
            group.leader().client().set("cart", "full");
        }
        assertThat(new Caller(groups.shard(1).leader()).call("COPY", "cart", "cart", "DB", "2"))
                .isEqualTo("1");
        assertFails(attempt("create", one, other), one + " runs without `cluster-enabled yes`");
        groups.shards().forEach(group -> group.stop(group.leader()));
        groups.startGroups();

        assertFails(attempt("create", one, other), other + " has keys in database 2");
        groups.shard(1).leader().client().flushAll();
        assertFails(attempt("create", one, one), "are of the same group");
        assertFails(attempt("status", one), "is in no cluster");
        assertThat(attempt("move", one, "--slots", "5-16384", "--to", other).status())
                .isEqualTo(2);

        assertThat(new Caller(groups.shard(0).leader()).call("SHARDS", "CREATE"))
                .isEqualTo("0");
        assertThat(run("create", other, one)).containsPattern("1 +" + other + " +1 of 1 +8,192 ");
        assertFails(attempt("cancel", one), "no job is running");
    }

    @Test
    void twoGroupsWithDataAreRefused() {
        ShardedCluster groups = new ShardedCluster(processes, List.of(1, 1));
        for (Trio group : groups.shards()) {
            group.launch(group.nodes().get(0), "--cluster-enabled", "no");
            group.leader().client().set("cart", "full");
            group.stop(group.leader());
        }
        groups.startGroups();

        assertFails(attempt("create", address(groups, 0), address(groups, 1)), "both have keys");
        assertFails(attempt("status", address(groups, 0)), "is in no cluster");
        run("create", address(groups, 0));
        assertFails(attempt("add", address(groups, 0), address(groups, 1)), "only the first shard");
    }

    @Test
    void aJobThatFailsOrIsStuckSaysWhyAndOneThatIsLeftAloneGoesOn() {
        ShardedCluster groups =
                new ShardedCluster(processes, List.of(1, 1), "--consensus-election-timeout", "300").startGroups();
        String source = address(groups, 0);
        String target = address(groups, 1);
        run("create", source);
        run("add", source, target);
        fill(groups.shard(0).leader());
        Server full = groups.shard(1).leader();
        full.client().configSet("maxmemory", "1");
        assertFails(attempt("rebalance", source), "has failed, with 0 of", "maxmemory leaves room for 0");
        full.client().configSet("maxmemory", "0");

        groups.shard(1).stop(full);
        String[] move = {"move", source, "--slots", "0-99", "--to", target, "--timeout", "2"};
        assertFails(attempt(move), "is stuck: shard 1 is down");
        Outcome down = attempt("status", source);
        assertThat(down.out()).containsPattern("1 +down").contains("is running, with 0 of 100 slots moved");
        assertThat(down.status()).isOne();
        assertFails(attempt("rebalance", source), "is still under way");
        assertThat(run("cancel", source)).contains("was cancelled");

        var watched = CompletableFuture.supplyAsync(() -> attempt("move", source, "--slots", "0-99", "--to", target));
        await("the job to start").until(() -> attempt("cancel", source).status() == 0);
        assertFails(watched.join(), "was cancelled, with 0 of 100 slots moved");

        assertFails(attempt("move", source, "--slots", "0-99", "--to", target, "--timeout", "1"), "is stuck");
        groups.shard(1).launch(full);
        await("the job to go on")
                .until(() -> attempt("status", source, "--json").out().contains("\"state\":\"done\""));
        assertThat(status(groups).shard(1).orElseThrow().slots()).hasToString("0-99");
    }

    @Test
    void aGroupThatHasLostItsDiskIsNotTakenForTheShardAtItsAddress() throws IOException {
        ShardedCluster groups = new ShardedCluster(processes, List.of(1, 1)).startGroups();
        String keeper = address(groups, 0);
        String other = address(groups, 1);
        Server node = groups.shard(1).leader();
        run("create", keeper);
        run("add", keeper, other);
        loseDisk(groups.shard(1), node);
        assertFails(attempt("remove", keeper, "localhost:" + node.port()), "Nor does the map list that address");
        groups.shard(1).launch(node);
        groups.shard(1).leader();

        assertFails(attempt("add", keeper, other), "That shard has no slots, so `ebb shards remove` it first");
        run("remove", keeper, other);
        assertThat(run("create", keeper, "localhost:" + node.port()))
                .containsPattern("2 +" + other + " +1 of 1 +8,192");

        loseDisk(groups.shard(1), node);
        groups.shard(1).launch(node);
        groups.shard(1).leader();
        assertFails(attempt("add", keeper, other), "has an address of shard 2, but not its data. Restore");
        assertFails(attempt("create", keeper, other), "has an address of shard 2, but not its data. Restore");
    }

    @Test
    void aServerOutsideAnyGroupIsToldAllThatItLacks() {
        String single = processes.ebb().start().address().toString();

        assertFails(attempt("create", single), "need `consensus-peers` and `cluster-enabled yes`");
        assertThat(attempt("move", single, "--slots", " ", "--to", single).err())
                .contains("it names no slot");
    }

    @Tag("soak")
    @Test
    void theSampleConfigurationMakesAClusterWithAllTheMetricsThatTheAlertsAndTheDashboardUse() throws IOException {
        String sample = Programs.checkout().resolve("conf/shard.conf").toString();
        int metricsPort = processes.freePort();
        List<Server> nodes = List.of(processes.ebb(sample), processes.ebb(sample));
        nodes.get(0).launch("--consensus-peers", peer(nodes.get(0)), "--metrics-port", Integer.toString(metricsPort));
        nodes.get(1).launch("--consensus-peers", peer(nodes.get(1)));
        String[] create = {
            "create",
            Integer.toString(nodes.get(0).port()),
            Integer.toString(nodes.get(1).port())
        };
        await("both to listen").until(() -> attempt(create).status() == 0);

        String metrics;
        try (var page = URI.create("http://127.0.0.1:" + metricsPort + "/metrics")
                .toURL()
                .openStream()) {
            metrics = new String(page.readAllBytes(), UTF_8);
        }

        assertThat(metrics.lines())
                .contains(
                        "ebb_shard_slots{shard=\"0\"} 8192.0",
                        "ebb_shards_known 2.0",
                        "ebb_shard_moves_released_total 1.0",
                        "ebb_shard_move_running{from=\"-1\",phase=\"none\",to=\"-1\"} 0.0");
        for (String file : List.of("alerts.yml", "dashboard.json")) {
            assertThat(shardMetricsIn(Files.readString(Programs.checkout().resolve("deploy/monitoring/" + file))))
                    .isNotEmpty()
                    .isSubsetOf(shardMetricsIn(metrics));
        }
    }

    @Tag("soak")
    @Test
    void theToolLogsInAndRidesOutAnElectionInShardZero() {
        ShardedCluster groups = new ShardedCluster(processes, List.of(3, 1)).startGroups();
        Server leader = groups.shard(0).leader();
        String follower = groups.shard(0).nodes().stream()
                .filter(node -> !node.equals(leader))
                .findFirst()
                .orElseThrow()
                .address()
                .toString();
        run("create", follower, address(groups, 1));
        leader.client().aclSetUser("operator", "on", ">secret", "+info", "+shards", "+consensus|members");
        await("the user to reach both shards")
                .until(() -> attempt("status", address(groups, 1), "--user", "operator", "-a", "secret")
                                .status()
                        == 0);
        assertFails(attempt("status", follower, "--user", "operator", "-a", "wrong"), "WRONGPASS");

        groups.shard(0).kill(leader);

        assertThat(run(
                        "move",
                        address(groups, 1),
                        "--slots",
                        "8192-9999",
                        "--to",
                        follower,
                        "--user",
                        "operator",
                        "-a",
                        "secret"))
                .contains("0-9999");
        assertThat(groups.nodes())
                .allSatisfy(node ->
                        assertThat(new Caller(node).call("SHARDS", "STATUS")).contains("0-9999"));
    }

    private static void loseDisk(Trio group, Server node) throws IOException {
        group.stop(node);
        Files.move(
                node.dir().resolve("consensus"),
                Files.createTempDirectory(node.dir(), "lost").resolve("consensus"));
    }

    private String peer(Server node) {
        return node.address() + ":" + processes.freePort();
    }

    private static List<String> shardMetricsIn(String text) {
        return Pattern.compile("ebb_shard\\w+")
                .matcher(text)
                .results()
                .map(MatchResult::group)
                .toList();
    }

    private static void fill(Server leader) {
        try (var pipeline = leader.client().pipelined()) {
            IntStream.range(0, KEYS).forEach(i -> pipeline.set("key:" + i, VALUE));
        }
    }

    private static ShardsStatus status(ShardedCluster groups) {
        try {
            NodeDialer dialer = address -> Client.connect(
                    Loopback.HOST, Integer.parseInt(address.substring(address.indexOf(':') + 1)), Patience.LIMIT);
            return ShardAdmin.connect(address(groups, 0), dialer, Patience.LIMIT, line -> {})
                    .status();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static String address(ShardedCluster groups, int group) {
        return groups.shard(group).nodes().get(0).address().toString();
    }

    private static Outcome attempt(String... words) {
        return EmbeddedTool.run(
                Stream.concat(Stream.of("shards"), Stream.of(words)).toArray(String[]::new));
    }

    private static String run(String... words) {
        Outcome outcome = attempt(words);
        assertThat(outcome.status()).as("%s%s", outcome.out(), outcome.err()).isZero();
        return outcome.out();
    }
}
