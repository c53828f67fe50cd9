package dev.ebb.it.inspect;

import static dev.ebb.it.harness.Patience.await;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import dev.ebb.cli.files.SourceOptions;
import dev.ebb.it.harness.Caller;
import dev.ebb.it.harness.EveryType;
import dev.ebb.it.harness.Processes;
import dev.ebb.it.harness.Server;
import dev.ebb.it.harness.ShardedCluster;
import dev.ebb.it.harness.Trio;
import dev.ebb.keyspace.Value;
import dev.ebb.keyspace.hashes.HashValue;
import dev.ebb.tools.sources.Progress;
import dev.ebb.tools.sources.StopPoint;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import redis.clients.jedis.Jedis;

/** The sources of docs/inspecting.md: each shows every key once, or says why it can't. */
class SourcesIT {
    private static final String RDB = "dump.rdb";
    private static final long DEADLINE_MS = 4_000_000_000_000L;

    // With two shards, the first has the slots of b and c, and the second that of a.
    private static final List<String> KEYS = List.of("a", "b", "c");

    @RegisterExtension
    final Processes processes = new Processes();

    private final List<String> warnings = new ArrayList<>();

    @Test
    void aServerShowsWhatItsFileShows() throws IOException {
        Server redis = processes.redis().start();
        EveryType.fill(redis);
        redis.client().save();
        Function<Value, String> summary =
                value -> value.key() + " " + value.type().name() + " " + value.deadlineMs();

        assertThat(read(url(redis), summary)).hasSizeGreaterThan(30).isEqualTo(read(redis.dir(), summary));
        assertThat(keys(url(redis) + "/1")).hasSize(10).allMatch(key -> key.startsWith("session:"));
        assertThat(warnings).isEmpty();
    }

    @Test
    void aUserWithFewRightsAndAServerWithoutPexpiretimeAreRead() throws IOException {
        Server redis = processes.redis("--rename-command", "PEXPIRETIME", "").start();
        Jedis admin = redis.client();
        admin.set("lasting", "1");
        admin.select(9);
        admin.set("lease", "1");
        admin.pexpireAt("lease", DEADLINE_MS);
        admin.aclSetUser("reader", "on", ">secret", "~*", "+@read", "+select", "+time", "-memory");
        admin.aclSetUser("scanner", "on", ">secret", "~*", "+@read", "+time");
        admin.aclSetUser("partial", "on", ">secret", "~lease", "+@all");

        assertThat(read(url(redis, "reader:secret"), Value::deadlineMs))
                .satisfiesExactly(
                        none -> assertThat(none).isNegative(),
                        due -> assertThat(due).isBetween(DEADLINE_MS - 1000, DEADLINE_MS + 1000));
        assertThat(warnings).singleElement().asString().contains("refuses PEXPIRETIME");
        assertThat(keys(url(redis, "scanner:secret"))).containsExactly("lasting");
        assertThat(warnings).anyMatch(warning -> warning.contains("only database 0"));
        assertRefused(url(redis, "partial:secret"), "\"lasting\"", "NOPERM");
        assertRefused(url(redis, "reader:wrong"), "WRONGPASS");
        admin.configSet("requirepass", "secret");
        assertRefused(url(redis), "wants a password");
    }

    @Test
    void aKeyThatEbbCannotDecodeIsNamed() {
        Server redis = processes.redis().start();
        assertThat(new Caller(redis).call("ARSET", "row", "0", "x")).isEqualTo("1");

        assertRefused(url(redis), "key \"row\" holds an array");
    }

    @Test
    void aFieldPastItsDeadlineIsShownAsAFileWouldShowIt() throws IOException {
        Server redis = processes.redis("--enable-debug-command", "yes").start();
        Caller caller = new Caller(redis);
        caller.call("DEBUG", "SET-ACTIVE-EXPIRE", "0");
        caller.call("HSET", "cart", "due", "1", "lasting", "1");
        caller.call("HPEXPIRE", "cart", "1", "FIELDS", "1", "due");
        long setMs = System.currentTimeMillis();
        await("the field's deadline").until(() -> System.currentTimeMillis() > setMs + 2);

        assertThat(read(url(redis), value -> ((HashValue) value).earliestDeadlineMs()))
                .singleElement()
                .satisfies(due -> assertThat(due).isPositive());
    }

    @Test
    void bigValuesDoNotWaitInTheServerTogether() throws IOException {
        Server redis = processes
                .redis("--rdbcompression", "no", "--client-output-buffer-limit", "normal 12mb 0 0")
                .start();
        IntStream.range(0, 40).forEach(i -> redis.client().setrange("big" + i, 1 << 20, "x"));

        assertThat(keys(url(redis))).hasSize(40);
    }

    @Test
    void aServerThatIsLoadingIsNotTakenForAnEmptyOne() {
        Server redis = processes
                .redis("--enable-debug-command", "yes", "--loading-process-events-interval-bytes", "1024")
                .start("--key-load-delay", "20000", "--rdbcompression", "no");
        Caller caller = new Caller(redis);
        caller.call("DEBUG", "POPULATE", "2000", "key", "1000");
        caller.send("DEBUG", "RELOAD");
        await("the load").until(() -> redis.info().says("loading", "1"));

        assertRefused(url(redis), "still loading");
        redis.kill();
    }

    @Test
    void aReplicaIsReadAndSaysIfItIsCutOff() throws IOException {
        Server primary = processes
                .embedded("--appendonly", "yes", "--repl-diskless-sync-delay", "0")
                .start();
        KEYS.forEach(key -> primary.client().set(key, "1"));
        Server replica = processes.embedded(Processes.replicaOf(primary)).start("--appendonly", "yes");
        replica.awaitSyncWith(primary);
        assertThat(keys(url(replica))).isEqualTo(KEYS);
        assertThat(warnings).isEmpty();

        primary.stop();
        await("the link to break").until(() -> replica.info().says("master_link_status", "down"));
        assertThat(keys(url(replica))).isEqualTo(KEYS);
        assertThat(warnings).singleElement().asString().contains("not in touch with its primary");

        assertThat(keys(folderOf(replica.stop(), primary))).isEqualTo(KEYS);
    }

    @Test
    @Tag("soak")
    void aGroupIsReadFromAFollowerOrFromItsMembersFolders() throws IOException {
        Trio group = new Trio(processes, "--consensus-election-timeout", "300").start();
        KEYS.forEach(key -> group.leader().client().set(key, "1"));
        Server follower = group.followers().get(0);
        Server leader = group.leader();

        await("the follower's copy")
                .untilAsserted(() -> assertThat(keys(url(follower))).isEqualTo(KEYS));
        group.stop(follower);
        leader.client().del("a");
        group.nodes().forEach(group::kill);
        assertThat(keys(folderOf(follower, leader))).containsExactly("b", "c");
    }

    @Test
    @Tag("soak")
    void eachShardOfEbbIsReadOnce() throws IOException {
        ShardedCluster cluster =
                new ShardedCluster(processes, List.of(3, 1), "--consensus-election-timeout", "300").start();
        KEYS.forEach(key -> cluster.leaderOf(key).client().set(key, "1"));
        Server leader = cluster.shard(0).leader();
        Server follower = cluster.shard(0).followers().get(0);
        Server other = cluster.shard(1).leader();
        assertThat(keys(url(follower))).isEqualTo(KEYS);
        cluster.leaderOf("b")
                .client()
                .aclSetUser("reader", "on", ">secret", "~*", "+@read", "+select", "+cluster|slots");
        await("the user to reach every node")
                .ignoreExceptions()
                .untilAsserted(
                        () -> assertThat(keys(url(follower, "reader:secret"))).isEqualTo(KEYS));
        assertThat(keys(backUp(leader, other))).isEqualTo(KEYS);
        assertRefused(backUp(leader, leader), "several RDB files", "copies of one server");
        cluster.nodes().forEach(Server::kill);

        assertThat(keys(folderOf(follower, leader, other))).isEqualTo(KEYS);
        assertThat(warnings).isEmpty();
        assertRefused(folderOf(follower, leader), "lacks a shard", "8192-16383");

        try (Stream<Path> files = Files.walk(other.dir())) {
            Files.delete(
                    files.filter(file -> file.endsWith("raft-meta")).findFirst().orElseThrow());
        }
        assertThat(keys(other.dir())).containsExactly("a");
        assertThat(warnings).singleElement().asString().contains("Later writes may be missing");
    }

    @Test
    @Tag("soak")
    void eachShardOfRedisClusterIsReadOnceEvenWhileASlotMigrates() throws IOException {
        Server first = redisNode();
        Server second = redisNode();
        Server replica = redisNode();
        first.client().clusterAddSlotsRange(0, 8191);
        second.client().clusterAddSlotsRange(8192, 16383);
        meet(first, second);
        meet(first, replica);
        meet(second, replica);
        String firstId = first.client().clusterMyId();
        await("the replica to know its primary")
                .until(() -> new Caller(replica)
                        .call("CLUSTER", "REPLICATE", firstId)
                        .equals("OK"));
        for (String key : KEYS) {
            Caller owner = new Caller(key.equals("a") ? second : first);
            await("the cluster to be up")
                    .until(() -> owner.call("SET", key, "1").equals("OK"));
        }
        await("the replica's copy").until(() -> replica.client().dbSize() == 2);
        assertThat(keys(url(first))).isEqualTo(KEYS);
        Stream.of(first, second)
                .forEach(node -> node.client()
                        .aclSetUser("reader", "on", ">secret", "~*", "+@read", "+select", "+cluster|slots"));
        assertThat(keys(url(first, "reader:secret"))).isEqualTo(KEYS);
        assertThat(keys(backUp(first, replica, second))).isEqualTo(KEYS);
        assertThat(keys(folderOf(replica, first, second))).isEqualTo(KEYS);
        assertThat(warnings).isEmpty();

        int slot = (int) first.client().clusterKeySlot("b");
        second.client().clusterSetSlotImporting(slot, firstId);
        first.client().clusterSetSlotMigrating(slot, second.client().clusterMyId());
        first.client().migrate(second.address().getHost(), second.port(), "b", 0, 5000);
        assertThat(keys(url(first))).isEqualTo(KEYS);
        assertThat(warnings).singleElement().asString().contains("is migrating a slot");
    }

    @Test
    void theFilesOfUnrelatedServersAreNoCluster() throws IOException {
        List<Server> servers =
                List.of(processes.embedded().start(), processes.embedded().start());
        servers.forEach(server -> server.client().set("a", "1"));

        assertRefused(backUp(servers.get(0), servers.get(1)), "not the shards of one cluster", "Name one of");
    }

    @Test
    void anEmptyCollectionInAnOldFileIsNoKey() throws IOException {
        String emptySet = "\2\5empty\0";
        String string = "\0\1a\1x";
        Path file = Files.writeString(
                processes.newFolder().resolve(RDB), "REDIS0003" + emptySet + string + "\377", ISO_8859_1);

        assertThat(keys(file)).containsExactly("a");
    }

    private Server redisNode() {
        return processes
                .redis("--cluster-enabled", "yes", "--cluster-port", "" + processes.freePort(), "--save", "")
                .start("--repl-diskless-sync-delay", "0");
    }

    private static void meet(Server one, Server other) {
        String busPort = other.client().configGet("cluster-port").get("cluster-port");
        new Caller(one).call("CLUSTER", "MEET", other.address().getHost(), "" + other.port(), busPort);
    }

    /** A folder with a new RDB file of each. */
    private Path backUp(Server... servers) throws IOException {
        Path folder = processes.newFolder();
        for (int i = 0; i < servers.length; i++) {
            Server server = servers[i];
            Path file = server.dir().resolve(RDB);
            Files.deleteIfExists(file);
            server.client().bgsave();
            await("the snapshot")
                    .until(() -> Files.exists(file) && server.info().says("rdb_bgsave_in_progress", "0"));
            Files.copy(file, folder.resolve(i + ".rdb"));
        }
        return folder;
    }

    /** A folder with the folder of each. */
    private Path folderOf(Server... servers) throws IOException {
        Path folder = processes.newFolder();
        for (int i = 0; i < servers.length; i++) {
            Files.createSymbolicLink(folder.resolve("node-" + i), servers[i].dir());
        }
        return folder;
    }

    private static String url(Server server) {
        return "redis://" + server.address();
    }

    private static String url(Server server, String login) {
        return "redis://" + login + "@" + server.address();
    }

    private void assertRefused(Object source, String... causes) {
        assertThatIOException().isThrownBy(() -> keys(source)).withMessageContainingAll(causes);
    }

    private List<String> keys(Object source) throws IOException {
        return read(source, value -> value.key().toString());
    }

    private <T extends Comparable<T>> List<T> read(Object source, Function<Value, T> view) throws IOException {
        List<T> seen = new ArrayList<>();
        new SourceOptions()
                .dataSet(source.toString(), StopPoint.END)
                .forEachKey((database, value) -> seen.add(view.apply(value)), new Progress() {
                    @Override
                    public void report(String step, long done, long total) {}

                    @Override
                    public void warn(String message) {
                        warnings.add(message);
                    }
                });
        return seen.stream().sorted().toList();
    }
}
