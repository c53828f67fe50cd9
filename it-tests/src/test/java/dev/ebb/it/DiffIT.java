package dev.ebb.it;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import dev.ebb.base.bytes.Slice;
import dev.ebb.client.Client;
import dev.ebb.it.harness.Caller;
import dev.ebb.it.harness.EmbeddedTool;
import dev.ebb.it.harness.EveryType;
import dev.ebb.it.harness.Outcome;
import dev.ebb.it.harness.Patience;
import dev.ebb.it.harness.Processes;
import dev.ebb.it.harness.Server;
import dev.ebb.it.harness.ShardedCluster;
import dev.ebb.tools.diff.KeyName;
import dev.ebb.tools.diff.KeyProbe;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import org.json.JSONObject;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** {@code ebb diff}, as comparing.md describes it. */
class DiffIT {
    private static final String GROUP = "XADD # 1 a b; XADD # 2 a b; XGROUP CREATE # g 0; ";
    private static final String READ = GROUP + "XREADGROUP GROUP g c COUNT 1 STREAMS # >; ";

    /** A key, what each side does with it, and the reason that is expected. A # stands for the key. */
    private record Case(String key, String inA, String inB, String reason) {}

    private static final List<Case> CASES = List.of(
            new Case("absent", "SET # 1", "", "only-in-a"),
            new Case("acked", READ, READ + "XACK # g 1", "consumer-groups"),
            new Case("boundary", "RPUSH # ab c", "RPUSH # a bc", "value"),
            new Case("consumer", READ, READ + "XGROUP CREATECONSUMER # g d", "idle-consumers"),
            new Case("count", READ, READ + "XREADGROUP GROUP g c STREAMS # 0", "delivery-counts"),
            new Case("deadline", "SET # 1 PXAT 4000000000000", "SET # 1 PXAT 4000000000001", "deadline"),
            new Case("delivered", GROUP, GROUP + "XGROUP SETID # g 1", "consumer-groups"),
            new Case("entry", "XADD # 1 a b", "XADD # 1 a c", "value"),
            new Case("extra", "", "SET # 1", "only-in-b"),
            new Case("field", "HSET # a 1 b 2", "HSET # a 2 b 1", "value"),
            new Case("field-ttl", "HSETEX # PXAT 4000000000000 FIELDS 1 a 1", "HSET # a 1", "member-deadlines"),
            new Case("group", GROUP, GROUP + "XGROUP CREATE # h 0", "consumer-groups"),
            new Case("last-id", "XADD # 1 a b", "XADD # 1 a b; XSETID # 5", "last-id"),
            new Case("member-ttl", "SADD # a", "SADD # a; SEXPIRE # 9000 MEMBERS 1 a", "member-deadlines"),
            new Case("order", "RPUSH # a b", "RPUSH # b a", "value"),
            new Case("owner", READ, READ + "XCLAIM # g d 0 1 JUSTID", "consumer-groups"),
            new Case("score", "ZADD # 0.1 a", "ZADD # 0.10000000000000002 a", "value"),
            new Case("sketch", "PFADD # a", "PFADD # b", "value"),
            new Case("string", "SET # 1 PXAT 4000000000000", "SET # 01", "value, deadline"),
            new Case("type", "SADD # a", "RPUSH # a", "type"));

    @RegisterExtension
    final Processes processes = new Processes();

    @Test
    void eachKindOfDifferenceIsNamedBetweenServersAndBetweenFiles() {
        Server a = processes.redis().start();
        Server b = processes.embedded().start();
        for (Case each : CASES) {
            run(a, each.inA().replace("#", each.key()));
            run(b, each.inB().replace("#", each.key()));
        }
        run(a, "SELECT 1; SET moved 1; SAVE");
        run(b, "SELECT 2; SET moved 1; SAVE");

        Outcome live = diff(url(a), url(b));

        assertThat(live.status()).isOne();
        assertThat(live.out().lines())
                .startsWith(CASES.stream()
                        .map(each -> "db0 " + each.key() + ": " + each.reason())
                        .toArray(String[]::new))
                .endsWith("db1 moved: only-in-a", "db2 moved: only-in-b", "22 keys differ. A has 20 and B has 20.");
        assertThat(diff(a.dir().toString(), b.dir().toString())).isEqualTo(live);
        assertThat(diff(url(a) + "/1", url(b) + "/2").status()).isZero();
        assertThat(diff(a.dir().toString(), url(b), "--keys", "nothing*").status())
                .isZero();
    }

    @Test
    void equalDataIsEqualInAnyEncoding() {
        Server redis = processes.redis().start();
        Server other = processes
                .redis("--set-max-intset-entries", "0", "--set-max-listpack-entries", "0")
                .start("--zset-max-listpack-entries", "0", "--hash-max-listpack-entries", "0");
        run(other, "CONFIG SET stream-node-max-entries 1 list-max-listpack-size 1 hll-sparse-max-bytes 0");
        String same = "RPUSH l a 2 c; " + READ.replace("#", "x");
        run(redis, same + "SADD s 1 2 3; ZADD z 1.50 a -0 b; HSET h a 1 b 2; PFADD p a b; PFCOUNT p; SET n 12");
        run(
                other,
                same + "SADD s 3 1 2; ZADD z 0 b 15e-1 a; HSET h b 2 a 1; PFADD p b a; APPEND n 1; APPEND n 2; SAVE");

        assertThat(diff(url(redis), url(other))).isEqualTo(Outcome.success("No key differs. A has 7 and B has 7.\n"));
        assertThat(diff(other.dir().resolve("dump.rdb").toString(), url(redis)).status())
                .isZero();
    }

    @Test
    void expiredDataCountsAsAbsentInAFileAndOnAPassiveReplica() {
        Server primary = processes.redis("--enable-debug-command", "yes").start();
        Server replica =
                processes.embedded().start(Processes.replicaOf(primary)).awaitSyncWith(primary);
        Server clean = processes.embedded().start();
        // Redis refuses SAVE until it has noticed that the sync's child has ended.
        Patience.await("the sync's child").until(() -> primary.info().says("rdb_bgsave_in_progress", "0"));
        run(primary, "DEBUG SET-ACTIVE-EXPIRE 0; SET code 1 PX 1; HSET h kept 1");
        run(primary, "HSETEX h PX 1 FIELDS 1 gone 1; HSETEX emptied PX 1 FIELDS 1 gone 1; SAVE");
        run(clean, "HSET h kept 1");
        replica.awaitSyncWith(primary);
        Patience.await("the deadline").until(() -> replica.client().pttl("code") == 0);

        Outcome equal = Outcome.success("No key differs. A has 1 and B has 1, not counting 2 expired.\n");
        assertThat(diff(primary.dir().toString(), url(clean))).isEqualTo(equal);
        assertThat(diff(url(clean), url(replica))).isEqualTo(equal);
    }

    @Test
    void aReplicaEqualsItsPrimaryWhileAClientWrites() {
        Server primary = processes.redis().start();
        Server replica =
                processes.embedded().start(Processes.replicaOf(primary)).awaitSyncWith(primary);
        run(primary, "XGROUP CREATE events workers 0 MKSTREAM");
        Caller writer = new Caller(primary);
        AtomicBoolean isDone = new AtomicBoolean();
        CompletableFuture<Void> writing = CompletableFuture.runAsync(
                () -> {
                    for (int round = 0; round < 600 && !isDone.get(); round++) {
                        assertThat(EveryType.write(writer, round)).isTrue();
                    }
                },
                task -> new Thread(task).start());
        Patience.await("the first writes").until(() -> replica.client().exists("rounds"));

        Outcome outcome = diff(url(primary), url(replica));
        isDone.set(true);
        writing.join();

        assertThat(outcome.out()).startsWith("No key differs");
    }

    @Test
    @Tag("soak")
    void aReplicaInRedisClusterIsComparedWithItsPrimary() {
        String busPort = Integer.toString(processes.freePort());
        Server primary = processes
                .redis("--cluster-enabled", "yes", "--cluster-port", busPort)
                .start();
        Server replica = processes
                .redis("--cluster-enabled", "yes", "--cluster-port", Integer.toString(processes.freePort()))
                .start();
        run(primary, "CLUSTER ADDSLOTSRANGE 0 16383");
        run(replica, "CLUSTER MEET 127.0.0.1 " + primary.port() + " " + busPort);
        Patience.await("the cluster")
                .until(() -> Stream.of(primary, replica)
                        .allMatch(node -> node.client().clusterInfo().contains("cluster_state:ok")));
        run(replica, "CLUSTER REPLICATE " + primary.client().clusterMyId());
        run(primary, "SET same 1; SET other 1");
        replica.awaitSyncWith(primary);
        primary.client().eval("redis.set_repl(redis.REPL_NONE) redis.call('SET', KEYS[1], 2)", 1, "other");

        assertThat(diff(url(primary), url(replica)).out())
                .isEqualTo("db0 other: value\n1 key differs. A has 2 and B has 2.\n");
    }

    @Test
    @Tag("soak")
    void theNodesOfOneShardStandForThatShardAndOthersForTheCluster() {
        List<Server> nodes =
                new ShardedCluster(processes, List.of(3, 1)).start().nodes();
        for (Server node : nodes) {
            // Each key is taken by the leader of its shard, and the other nodes answer MOVED.
            run(node, "SET a 1; SET b 1");
        }

        Outcome oneShard = diff(url(nodes.get(0)), url(nodes.get(1)));
        Outcome twoShards = diff(url(nodes.get(0)), url(nodes.get(3)));

        assertThat(oneShard.out()).as(oneShard.toString()).startsWith("No key differs. A has 1 ");
        assertThat(twoShards.out()).startsWith("No key differs. A has 2 ");
        assertThat(twoShards.err()).contains("the same cluster");
    }

    @Test
    void aServerThatTurnsBusyIsNotTakenToHaveLostItsKeys() throws IOException {
        Server a = processes.redis("--busy-reply-threshold", "1").start();
        Server b = processes.embedded().start();
        run(a, "SELECT 1; SET only 1");
        Caller watcher = new Caller(a);
        try (KeyProbe probe = new KeyProbe(a.remote(), b.remote());
                Client looping = a.remote().dialer().connect(a.address().toString())) {
            looping.send(
                    Stream.of("EVAL", "while true do end", "0").map(Slice::of).toList());
            Patience.await("the script").until(() -> watcher.call("PING").startsWith("BUSY"));

            assertThatIOException()
                    .isThrownBy(() -> probe.compare(List.of(new KeyName(1, Slice.of("only"))), Set.of()))
                    .withMessageContaining("BUSY");
        } finally {
            watcher.call("SCRIPT", "KILL");
        }
    }

    @Test
    @Tag("soak")
    void aKeyThatNeverStandsStillIsNotCalledEqual() {
        Server a = processes.redis().start();
        Server b = processes.embedded().start();
        run(a, "SET count 1");
        run(b, "SET count none");
        Caller writer = new Caller(a);
        AtomicBoolean isDone = new AtomicBoolean();
        CompletableFuture<Void> writing = CompletableFuture.runAsync(
                () -> {
                    for (int i = 0; i < 10_000_000 && !isDone.get(); i++) {
                        writer.call("INCR", "count");
                    }
                },
                task -> new Thread(task).start());

        Outcome outcome = diff(url(a), url(b));
        isDone.set(true);
        writing.join();

        assertThat(outcome.status()).isOne();
        assertThat(outcome.out()).startsWith("db0 count: kept-changing");
    }

    @Test
    void theOutputIsBoundedAndKeepsOddKeysOnOneLine() {
        Server a = processes.embedded().start();
        Server b = processes.embedded().start();
        a.client().mset("a\nb", "1", "c", "1", "d", "1");
        run(a, "SAVE");
        run(b, "SAVE");
        Path temporary = processes.newFolder();
        String[] sides = {a.dir().toString(), b.dir().toString()};

        assertThat(diff(sides[0], sides[1], "--limit", "1").out())
                .isEqualTo("db0 \"a\\nb\": only-in-a\n... and 2 more\n3 keys differ. A has 3 and B has 0.\n");
        JSONObject json = new JSONObject(
                diff(sides[0], sides[1], "--json", "--keys", "[cd]", "--limit=1", "--temp-dir=" + temporary)
                        .out());
        assertThat(json.toMap())
                .containsEntry("equal", false)
                .containsEntry("differing_keys", 2)
                .containsEntry(
                        "differences", List.of(Map.of("key", "c", "database", 0, "reasons", List.of("only-in-a"))));
        assertThat(temporary).isEmptyDirectory();
    }

    @Test
    void troubleIsNeitherEqualNorDifferent() throws IOException {
        Server server = processes.embedded().start();
        run(server, "SET a 1; SAVE");
        String sound = server.dir().resolve("dump.rdb").toString();
        byte[] bytes = Files.readAllBytes(Path.of(sound));
        Path cut = Files.write(processes.newFolder().resolve("cut.rdb"), Arrays.copyOf(bytes, bytes.length - 9));

        for (Outcome outcome : List.of(
                diff(sound, cut.toString()),
                diff(sound, cut + ".missing"),
                diff(sound, "redis://:secret@127.0.0.1:" + processes.freePort()),
                diff(sound, sound, "--temp-dir", cut + ".missing"))) {
            assertThat(outcome.status()).isEqualTo(2);
            assertThat(outcome.out()).isEmpty();
            assertThat(outcome.err()).startsWith("ebb: ").doesNotContain("secret");
        }
    }

    private static void run(Server server, String commands) {
        Caller caller = new Caller(server);
        Arrays.stream(commands.split("; "))
                .filter(command -> !command.isEmpty())
                .forEach(command -> assertThat(caller.call(command.split(" "))).doesNotContain("ERR"));
    }

    private static String url(Server server) {
        return "redis://" + server.address();
    }

    private static Outcome diff(String a, String b, String... options) {
        return EmbeddedTool.run(
                Stream.concat(Stream.of("diff", a, b), Stream.of(options)).toArray(String[]::new));
    }
}
