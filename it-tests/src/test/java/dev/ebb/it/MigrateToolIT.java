package dev.ebb.it;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import dev.ebb.it.harness.Caller;
import dev.ebb.it.harness.Certificates;
import dev.ebb.it.harness.Child;
import dev.ebb.it.harness.EmbeddedTool;
import dev.ebb.it.harness.EveryType;
import dev.ebb.it.harness.Outcome;
import dev.ebb.it.harness.Patience;
import dev.ebb.it.harness.Processes;
import dev.ebb.it.harness.Programs;
import dev.ebb.it.harness.Server;
import dev.ebb.it.harness.ShardedCluster;
import dev.ebb.it.harness.Trio;
import dev.ebb.tools.migrate.MigrationMonitor;
import dev.ebb.tools.migrate.MigrationOptions;
import dev.ebb.tools.migrate.MigrationRun;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import redis.clients.jedis.Jedis;

/** {@code ebb migrate}, as migrating.md describes it. */
class MigrateToolIT {
    private static final int MAX_WRITES = 2_000_000;

    @RegisterExtension
    final Processes processes = new Processes();

    @ParameterizedTest
    @ValueSource(strings = {"redis", "valkey"})
    void noAcknowledgedWriteIsLostAndASecondRunFindsAllDone(String kind) {
        Server from = processes.server(kind).start("--replica-read-only", "no");
        Server to = processes.embedded().start();
        run(from, "XADD jobs 1 a b", "XGROUP CREATE jobs g 0", "XREADGROUP GROUP g c STREAMS jobs >");
        run(from, "SELECT 3", "HSETEX cart EX 9000 FIELDS 1 a 1", "ACL SETUSER shop on >pw (~cart:* +get)");
        Caller writer = new Caller(from);
        CompletableFuture<Integer> acknowledged = CompletableFuture.supplyAsync(
                () -> {
                    int count = 0;
                    while (count < MAX_WRITES && writer.call("INCR", "count").equals(Integer.toString(count + 1))) {
                        count++;
                    }
                    return count;
                },
                task -> new Thread(task).start());

        Outcome outcome = migrate(url(from), url(to));

        assertThat(outcome.status()).as(outcome.toString()).isZero();
        assertThat(outcome.out()).contains("No key differs, of 3", "Done: TO");
        assertThat(acknowledged.join()).isBetween(1, MAX_WRITES - 1);
        assertThat(to.client().get("count")).isEqualTo(acknowledged.join().toString());
        assertThat(new Caller(from).call("SET", "late", "1")).startsWith("READONLY");
        assertThat(to.client().aclDryRun("shop", "GET", "cart:1")).isEqualTo("OK");
        Outcome again = migrate(url(from), url(to));
        assertThat(again.status()).isZero();
        assertThat(again.out()).startsWith("The move is already done.");
    }

    @Test
    void usersReplaceTheToolsOwnLoginAndOutlastARestart() throws IOException {
        Server from = processes.redis().start();
        run(
                from,
                "ACL SETUSER admin on >old-secret ~* &* +@all",
                "ACL SETUSER shop on >pw ~a* %R~b* &c +@read (~d +set)");
        run(from, "ACL SETUSER default off -@all");
        List<String> users = usersOf(from);
        Path file = Files.writeString(processes.newFolder().resolve("ebb.conf"), "requirepass new-secret\n");
        Server to = processes.embedded(file.toString()).start();
        String[] urls = {"redis://admin:old-secret@" + from.address(), "redis://:new-secret@" + to.address()};

        Outcome outcome = migrate(urls[0], urls[1]);

        assertThat(outcome.status()).as(outcome.toString()).isZero();
        assertThat(outcome.toString()).doesNotContain("-secret", "does not keep up");
        assertThat(migrate(urls[0], urls[1]).out()).startsWith("The move is already done.");
        assertThat(file).content().doesNotContain("replicaof");
        assertThat(usersOf(to.restart())).hasSize(3).isEqualTo(users);
    }

    @Test
    @Tag("soak")
    void aPasswordOnEbbIsNotGivenUpForAServerThatHasNone() throws IOException {
        Server from = processes.redis().start();
        run(from, "ACL SETUSER shop on >pw");
        Path users =
                Files.writeString(processes.newFolder().resolve("users.acl"), "user default on >secret ~* &* +@all");
        Server to = processes.embedded("--aclfile", users.toString()).start();

        Outcome outcome = migrate(url(from), "redis://:secret@" + to.address());

        assertThat(outcome.out()).contains("TO keeps its own default user", "Done: TO");
        assertThat(new Caller(to).call("PING")).startsWith("NOAUTH");
        assertThat(users).content().contains("user shop on");
    }

    @Test
    void theCheckStopsAtWhatIsInUseAndOnlyWarnsOfTheRest() {
        Server from = processes
                .redis("--rename-command", "HLEN", "count-fields", "--io-threads", "2")
                .start("--maxmemory-policy", "allkeys-lru", "--databases", "32");
        Server to = processes.embedded().start();
        run(from, "SET a 1", "LOLWUT", "OBJECT HELP", "EVAL return 0", "ACL SETUSER shop on");

        Outcome unused = migrate(url(from), url(to), "--check");

        assertThat(unused.status()).as(unused.toString()).isZero();
        assertThat(unused.out())
                .contains("vectorset", "LOLWUT", "io-threads", "maxmemory-policy", "scripts", "replica-expired-reads");
        assertThat(to.info().says("role", "master")).isTrue();
        assertThat(to.client().aclUsers()).containsExactly("default");

        run(from, "VCARD none", "count-fields none");
        assertRefused(from, to, "lacks the command VCARD", "HLEN is in use, and only FROM has renamed it");
        assertThat(migrate(url(from), url(to), "--check", "--ignore-commands", "VCARD,hlen")
                        .status())
                .isZero();

        run(from, "VADD near VALUES 1 1 a", "ARSET cells 0 a", "SELECT 20", "SET far 1", "CONFIG RESETSTAT");
        assertRefused(from, to, "type vectorset", "\"near\"", "type array", "database 20");
    }

    @Test
    void theWrongServersAreRefusedBeforeAnythingChanges() {
        Server redis = processes.redis().start();
        Server replica = processes.embedded().start(Processes.replicaOf(redis)).awaitSyncWith(redis);
        Server ebb = processes.embedded().start();

        assertRefused(ebb, ebb, "the same server");
        assertRefused(ebb, redis, "is not Ebb");
        assertRefused(replica, ebb, "Name the primary as FROM");
        assertRefused(ebb, replica, "take it away from that primary");
        run(ebb, "SELECT 5", "SET mine 1");
        assertRefused(redis, ebb, "holds data");
        assertThat(migrate(url(redis), url(ebb), "--copy").out()).contains("holds data");
        assertThat(ebb.info().keys()).isOne();
    }

    @Test
    void aPrimaryIsNotMovedWhileASentinelWatchesIt() throws IOException {
        Server from = processes.redis().start();
        Server to = processes.embedded().start();
        Path file = Files.writeString(
                processes.newFolder().resolve("sentinel.conf"),
                "sentinel monitor shop 127.0.0.1 " + from.port() + " 1\n");
        int port = processes.freePort();
        processes.spawn(Programs.redisServer(
                file.toString(), "--sentinel", "--bind", "127.0.0.1", "--port", Integer.toString(port)));
        Patience.await("the Sentinel")
                .until(() -> !from.client().pubsubChannels().isEmpty());

        assertRefused(from, to, "Sentinels watch FROM");

        try (Jedis sentinel = new Jedis("127.0.0.1", port)) {
            sentinel.sentinelRemove("shop");
        }
        Patience.await("the Sentinel to leave")
                .until(() -> from.client().pubsubChannels().isEmpty());
        assertThat(migrate(url(from), url(to), "--check").status()).isZero();
    }

    @Test
    @Tag("soak")
    void aWrongAddressOfFromIsMendedByASecondRun() {
        Server from = processes.redis().start();
        Server to = processes.embedded().start();
        run(from, "SET a 1", "ACL SETUSER shop on +get +vcard (~a +vadd)");

        Outcome lost = migrate(url(from), url(to), "--from-address=127.0.0.1:" + processes.freePort(), "--timeout=2");
        Outcome second = migrate(url(from), url(to), "--from-address=localhost:" + from.port());

        assertThat(lost.err()).contains("TO could not follow FROM");
        assertThat(second.out()).as(second.toString()).contains("rule +vcard of the user shop is left out", "Done: TO");
        assertThat(to.client().get("a")).isEqualTo("1");
    }

    @Test
    @Tag("soak")
    void anAddressThatLeadsToAnotherServerStopsTheMoveBeforeAnythingIsCopied() {
        Server from = processes.redis().start();
        Server other = processes.redis().start();
        Server to = processes.embedded().start();
        run(other, "SET stranger 1");

        Outcome outcome = migrate(url(from), url(to), "--from-address=" + other.address(), "--timeout=2");

        assertThat(outcome.out()).contains("is not FROM", "Nothing was changed");
        assertThat(to.info().keys()).isZero();
    }

    @Test
    @Tag("soak")
    void anAddressThatLeadsToAnotherServerIsNamedAsTheCause() {
        Server from = processes.redis().start();
        Server other = processes.redis().start();
        Server to = processes.embedded().start(Processes.replicaOf(other)).awaitSyncWith(other);

        Outcome outcome = migrate(url(from), url(to), "--from-address=" + other.address(), "--timeout=2");

        assertThat(outcome.err()).contains("another server than FROM");
        assertThat(from.info().says("role", "master")).isTrue();
    }

    @Test
    @Tag("soak")
    void aWriteThatEbbSkipsAfterTheComparisonStopsTheFailoverAndIsNamed() throws IOException {
        Server from = processes.redis().start();
        Server to = processes.embedded().start();
        var monitor = new MigrationMonitor(
                line -> {
                    if (line.startsWith("Failing over")) {
                        run(from, "ARSET cells 0 a");
                    }
                },
                (step, done, total) -> {});
        var options = new MigrationOptions(
                false, false, true, true, Set.of(), null, null, Duration.ofSeconds(4), processes.newFolder());
        var migration = new MigrationRun(from.remote(), to.remote(), options, monitor);

        assertThatIOException().isThrownBy(migration::run).withMessageContaining("FROM's writes (arset)");
        assertThat(from.client().set("a", "1")).isEqualTo("OK");
    }

    @Test
    void aFailoverThatCannotReachEbbIsAbortedAndASecondRunGoesOn() {
        Server from = processes.redis("--masterauth", "of-the-old-group").start();
        Server to = processes.embedded().start();
        run(from, "SET a 1");
        String nowhere = "127.0.0.1:" + processes.freePort();

        Outcome stuck = migrate(url(from), url(to), "--to-address", nowhere, "--timeout", "2");

        assertThat(stuck.status()).isOne();
        assertThat(stuck.err()).contains("the failover did not happen");
        assertThat(stuck.out()).contains(from.port() + ") is a primary", to.port() + ") is a replica");
        assertThat(from.client().set("b", "2")).isEqualTo("OK");
        assertThat(from.client().configGet("masterauth")).containsValue("of-the-old-group");

        Outcome second =
                migrate(url(from), url(to), "--to-address", to.address().toString());
        assertThat(second.status()).as(second.toString()).isZero();
        assertThat(to.client().mget("a", "b")).containsExactly("1", "2");
    }

    @Test
    void aCopyThatDiffersOrDoesNotFitIsNotPromoted() {
        Server from = processes.redis().start();
        Server to = processes.embedded("--replica-read-only", "no").start(Processes.replicaOf(from));
        run(from, "XADD jobs 1 a b", "XGROUP CREATE jobs g 0", "XREADGROUP GROUP g c STREAMS jobs >", "SET a 1");
        to.awaitSyncWith(from);
        run(from, "XREADGROUP GROUP g c STREAMS jobs 0");
        run(to, "SET a 2");

        Outcome differing = migrate(url(from), url(to));
        assertThat(differing.out()).contains("db0 a: value", from.port() + ") is a primary");
        assertThat(differing.err()).contains("1 key differs");

        run(to, "SET a 1", "CONFIG SET maxmemory 1");
        assertThat(migrate(url(from), url(to)).err()).contains("Raise its maxmemory");

        run(to, "CONFIG SET maxmemory 0");
        assertThat(migrate(url(from), url(to)).out()).contains("other delivery counts", "Done: TO");
    }

    @Test
    @Tag("soak")
    void dataThatKeepsRedisFromFollowingLeavesOnePrimary() {
        Server from = processes.redis().start();
        Server to = processes.embedded().start();
        run(from, "XADD jobs IDMP producer 1 * a b");

        Outcome outcome = migrate(url(from), url(to), "--timeout", "2");

        assertThat(outcome.out()).as(outcome.toString()).contains("no way back", "Done: TO");
        assertThat(new Caller(from).call("SET", "late", "1")).startsWith("READONLY");
        assertThat(to.client().xlen("jobs")).isOne();
    }

    @ParameterizedTest
    @ValueSource(strings = {"both", "from", "to"})
    @Tag("soak")
    void eachLinkUsesTlsIfItsUrlDoes(String secured) {
        Certificates files = new Certificates(processes).issue("node");
        int[] ports = {processes.freePort(), processes.freePort()};
        String tls = " --tls-cert-file " + files.path("node.crt") + " --tls-key-file " + files.path("node.key")
                + " --tls-ca-cert-file " + files.path("ca.crt");
        Server from =
                processes.redis(("--tls-port " + ports[0] + tls).split(" ")).start();
        Server to =
                processes.embedded(("--tls-port " + ports[1] + tls).split(" ")).start();
        run(from, "SET a 1");

        Outcome outcome = migrate(
                secured.equals("to") ? url(from) : "rediss://127.0.0.1:" + ports[0],
                secured.equals("from") ? url(to) : "rediss://127.0.0.1:" + ports[1],
                "--cacert=" + files.path("ca.crt"),
                "--cert=" + files.path("node.crt"),
                "--key=" + files.path("node.key"));

        assertThat(outcome.status()).as(outcome.toString()).isZero();
        assertThat(from.awaitSyncWith(to).info().number("master_port"))
                .isEqualTo(secured.equals("from") ? to.port() : ports[1]);
    }

    @Test
    @Tag("soak")
    void aSignalDuringTheSyncLeavesFromThePrimary() {
        Server from = processes.redis().start("--repl-diskless-sync-delay", "1000");
        Server to = processes.embedded().start();
        EveryType.fill(from);
        Child tool = processes.spawn(Programs.ebb("migrate", url(from), url(to)));
        Patience.await("TO to ask for a sync").until(() -> from.info().says("connected_slaves", "1"));

        tool.signal("TERM");

        assertThat(tool.finish().out()).contains(from.port() + ") is a primary", to.port() + ") is a replica");
        run(from, "CONFIG SET repl-diskless-sync-delay 0");
        assertThat(migrate(url(from), url(to)).status()).isZero();
        assertThat(EveryType.contents(to)).isEqualTo(EveryType.contents(from));
    }

    @Test
    void aServerThatOffersNoReplicationIsCopiedAndACopyThatWasCutShortGoesOn() {
        Server from = processes.redis("--rename-command", "PSYNC", "").start("--rename-command", "CONFIG", "");
        Server to = processes.embedded().start();
        run(from, "SET a 1 EX 9000", "SELECT 2", "HSETEX b EX 9000 FIELDS 1 f 1");
        assertRefused(from, to, "FROM does not offer PSYNC", "--copy");
        run(to, "CONFIG SET maxmemory 1");
        assertThat(migrate(url(from), url(to), "--copy").out()).contains("TO refused 2", "OOM");

        run(to, "CONFIG SET maxmemory 0", "SET a 1 PXAT " + from.client().pexpireTime("a"));
        Outcome outcome = migrate(url(from), url(to), "--copy");

        assertThat(outcome.status()).as(outcome.toString()).isZero();
        assertThat(outcome.out()).contains("No key differs, of 2");
    }

    @Test
    @Tag("soak")
    void aRedisClusterIsCheckedOnEveryShardAndCopiedToShards() {
        List<Server> old = redisCluster();
        ShardedCluster to = new ShardedCluster(processes, List.of(1, 1)).start();
        Server entry = to.nodes().get(0);
        run(old.get(0), "SET b 1 EX 9000", "ACL SETUSER shop on >pw", "ACL SETUSER default >secret");
        run(old.get(1), "RPUSH a x y", "VCARD {a}", "ACL SETUSER default >secret");
        Caller admin = new Caller(old.get(1));
        admin.call("AUTH", "secret");
        admin.call("FUNCTION", "LOAD", "#!lua name=shop\nredis.register_function('price', function() return 42 end)");
        String from = "redis://:secret@" + old.get(0).address();

        assertThat(migrate(from, url(entry), "--check").out()).contains("Problem: TO lacks the command VCARD");
        admin.call("CONFIG", "RESETSTAT");
        assertThat(migrate(from, url(entry), "--check").status()).isZero();
        assertThat(migrate(from, url(entry)).out()).contains("Problem: FROM is a cluster", "--copy");

        assertRefused(entry, to.nodes().get(1), "the same cluster");
        for (int run = 0; run < 2; run++) {
            Outcome outcome = migrate(from, url(entry), "--copy");
            assertThat(outcome.out()).as(outcome.toString()).contains("No key differs, of 2", "Done: TO");
        }
        for (Server shard : to.nodes()) {
            Caller caller = new Caller(shard);
            assertThat(caller.call("AUTH", "secret")).isEqualTo("OK");
            assertThat(caller.call("FCALL", "price", "0")).isEqualTo("42");
            Patience.await("the users").until(() -> caller.call("ACL", "USERS").contains("shop"));
        }
    }

    @Test
    @Tag("soak")
    void aConsensusGroupIsFilledByCopying() {
        Server from = processes.redis().start();
        Server leader = new Trio(processes, 1).start().leader();
        EveryType.fill(from);

        assertRefused(from, leader, "consensus group", "--copy");
        Outcome outcome = migrate(url(from), url(leader), "--copy");

        assertThat(outcome.status()).as(outcome.toString()).isZero();
        assertThat(EveryType.contents(leader)).isEqualTo(EveryType.contents(from));
    }

    @Test
    @Tag("soak")
    void aRunThatWasKilledInAStuckFailoverIsTakenUp() {
        Server from = processes.redis().start();
        String nowhere = Integer.toString(processes.freePort());
        Server to = processes.embedded("--replica-announce-port", nowhere).start(Processes.replicaOf(from));
        run(from, "SET a 1");
        to.awaitSyncWith(from);
        Patience.await("FROM to see TO online").until(() -> from.client().info().contains("state=online"));
        run(from, "FAILOVER TO 127.0.0.1 " + nowhere);

        Outcome outcome = migrate(url(from), url(to), "--to-address=" + to.address(), "--timeout=2");

        assertThat(outcome.out())
                .as(outcome.toString())
                .startsWith("Waiting for the failover")
                .contains("Done: TO");
        assertThat(to.client().get("a")).isEqualTo("1");
    }

    /** Two shards. The key b is on the first, and the key a on the second. */
    private List<Server> redisCluster() {
        String busPort = Integer.toString(processes.freePort());
        Server first = processes
                .redis("--cluster-enabled", "yes", "--cluster-port", busPort)
                .start();
        Server second = processes
                .redis("--cluster-enabled", "yes", "--cluster-port", Integer.toString(processes.freePort()))
                .start();
        run(first, "CLUSTER ADDSLOTSRANGE 0 8191");
        run(second, "CLUSTER ADDSLOTSRANGE 8192 16383", "CLUSTER MEET 127.0.0.1 " + first.port() + " " + busPort);
        List<Server> nodes = List.of(first, second);
        Patience.await("the cluster")
                .until(() -> nodes.stream()
                        .allMatch(node -> node.client().clusterInfo().contains("cluster_state:ok")));
        return nodes;
    }

    private static List<String> usersOf(Server server) {
        Jedis client = server.connect();
        client.auth("admin", "old-secret");
        return client.aclList();
    }

    private static void assertRefused(Server from, Server to, String... reasons) {
        Outcome outcome = migrate(url(from), url(to));
        assertThat(outcome.status()).isOne();
        assertThat(outcome.out() + outcome.err()).contains(reasons).contains("Nothing was changed.");
    }

    private static void run(Server server, String... commands) {
        Caller caller = new Caller(server);
        for (String command : commands) {
            assertThat(caller.call(command.split(" "))).doesNotStartWith("ERR");
        }
    }

    private static String url(Server server) {
        return "redis://" + server.address();
    }

    private static Outcome migrate(String from, String to, String... options) {
        return EmbeddedTool.run(Stream.concat(Stream.of("migrate", from, to), Stream.of(options))
                .toArray(String[]::new));
    }
}
