package dev.ebb.it;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.base.bytes.Slice;
import dev.ebb.client.Remote;
import dev.ebb.client.ServerUrl;
import dev.ebb.client.SocketSource;
import dev.ebb.it.harness.Caller;
import dev.ebb.it.harness.EmbeddedTool;
import dev.ebb.it.harness.EveryType;
import dev.ebb.it.harness.Outcome;
import dev.ebb.it.harness.Patience;
import dev.ebb.it.harness.Processes;
import dev.ebb.it.harness.Server;
import dev.ebb.rdb.codec.DumpPayloads;
import dev.ebb.tools.recovery.KeyPatterns;
import dev.ebb.tools.recovery.KeyRestore;
import dev.ebb.tools.recovery.Restore;
import dev.ebb.tools.recovery.RestoreTally;
import dev.ebb.tools.sources.DataSet;
import dev.ebb.tools.sources.DataSets;
import dev.ebb.tools.sources.Progress;
import dev.ebb.tools.sources.ServerKeys;
import dev.ebb.tools.sources.StopPoint;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.args.ClientType;
import redis.clients.jedis.params.ClientKillParams;
import redis.clients.jedis.params.RestoreParams;
import redis.clients.jedis.params.SetParams;

/** Putting chosen keys back, as docs/recovery.md describes. */
class RestoreKeysIT {
    private static final long DEADLINE_MS = 4_000_000_000_000L;

    @RegisterExtension
    final Processes processes = new Processes();

    @ParameterizedTest
    @ValueSource(strings = {"embedded", "redis"})
    void everyTypeArrivesWithItsDeadlinesInItsDatabase(String kind) {
        Server source = processes.embedded().start();
        EveryType.fill(source);
        source.client().save();
        // Functions are not keys, and are not put back.
        source.client().functionFlush();
        Server target = processes.server(kind).start();

        Outcome outcome = restore(source.dir(), "--keys", "*", "--into", urlOf(target));

        assertThat(outcome.status()).as(outcome.toString()).isZero();
        assertThat(EveryType.contents(target)).isEqualTo(EveryType.contents(source));
    }

    @Test
    void onlyChosenKeysComeBackAndOnlyReplaceOverwrites() {
        Server server = processes.embedded("--expire-strategy", "lazy").start();
        Jedis client = server.client();
        client.mset("cart:lost", "old", "cart:changed", "old", "other", "old");
        client.pexpireAt("cart:lost", DEADLINE_MS);
        long soonMs = System.currentTimeMillis() + 200;
        client.set("cart:due", "old", SetParams.setParams().pxAt(soonMs));
        client.hset("cart:fields-due", "field", "old");
        client.hpexpireAt("cart:fields-due", soonMs, "field");
        client.save();
        client.del("cart:lost", "other");
        client.mset("cart:changed", "new", "cart:due", "new", "cart:fields-due", "new");
        Patience.await("the deadline").until(() -> System.currentTimeMillis() > soonMs);

        assertThat(restore(server.dir(), "--keys", "cart:*", "--into", urlOf(server))
                        .out())
                .contains("Restored 1 key into", "Kept 1 ", "Skipped 2 ");
        assertThat(client.mget("cart:lost", "cart:changed", "other")).containsExactly("old", "new", null);
        assertThat(client.pexpireTime("cart:lost")).isEqualTo(DEADLINE_MS);

        assertThat(restore(
                                server.dir(),
                                "--keys",
                                "cart:[cdf]*",
                                "--keys",
                                "other",
                                "--into",
                                urlOf(server),
                                "--replace")
                        .out())
                .startsWith("Restored 2 keys");
        assertThat(client.mget("cart:changed", "other", "cart:due", "cart:fields-due"))
                .containsExactly("old", "old", "new", "new");
    }

    @Test
    void aDamagedSourceWritesNothing() throws IOException {
        Server server = processes.embedded("--rdbcompression", "no").start();
        server.client().mset("a", "sound", "b", "1");
        server.client().save();
        server.client().del("a", "b");
        Path file = server.dir().resolve("dump.rdb");
        Files.writeString(file, Files.readString(file, ISO_8859_1).replace("sound", "wound"), ISO_8859_1);
        Path folder = processes.newFolder().resolve("copy");

        Outcome outcome = restore(file, "--keys", "*", "--into", urlOf(server));

        assertThat(outcome.status()).isOne();
        assertThat(outcome.err()).contains("checksum is wrong", "Nothing was written");
        assertThat(server.client().dbSize()).isZero();
        assertThat(restore(file, "--to", folder).status()).isOne();
        assertThat(restore(file, "--keys", "b", "--to", folder).status()).isOne();
        assertThat(folder).doesNotExist();
    }

    @Test
    void whatTheTargetRefusesIsNamedAndTheRestArrives() {
        Server source = processes.embedded().start();
        byte[] noise = new byte[2 << 20];
        new Random(1).nextBytes(noise);
        source.client().set("big".getBytes(ISO_8859_1), noise);
        source.client().set("small", "1");
        new Caller(source).call("SADDEX", "online", "PXAT", Long.toString(DEADLINE_MS), "MEMBERS", "1", "ann");
        source.client().select(9);
        source.client().set("far", "1");
        Server target = processes
                .redis("--databases", "2", "--proto-max-bulk-len", "1mb")
                .start();

        Outcome outcome = restore(urlOf(source), "--keys", "*", "--into", urlOf(target));

        assertThat(outcome.status()).isOne();
        assertThat(outcome.err()).contains("proto-max-bulk-len", "only Ebb can hold", "\"far\" in database 9");
        assertThat(target.client().keys("*")).containsExactly("small");
        target.client().configSet("maxmemory", "1");
        assertThat(restore(urlOf(source), "--keys", "small", "--into", urlOf(target), "--replace")
                        .err())
                .contains("refused 1 key: OOM");
        target.client().replicaof("127.0.0.1", processes.freePort());
        assertThat(restore(urlOf(source), "--keys", "*", "--into", urlOf(target))
                        .err())
                .contains("READONLY");
    }

    @Test
    void aConnectionThatFailsMidwayAccountsForEveryKey() throws IOException {
        Server server = processes.embedded("--save", "").start();
        server.client().eval("for i = 1, 1000 do redis.call('SET', i, i) end");
        server.client().save();
        server.client().flushAll();
        int[] queued = {0};
        Progress cutting = (step, done, total) -> {
            if (step.startsWith("Writing") && ++queued[0] == 300) {
                server.client().clientKill(ClientKillParams.clientKillParams().type(ClientType.NORMAL));
            }
        };
        Remote target = Remote.of(ServerUrl.parse(urlOf(server)), SocketSource.PLAIN);

        RestoreTally tally = new KeyRestore(KeyPatterns.of(List.of("*")), target, false, processes.newFolder(), () -> 0)
                .from(DataSets.at(server.dir(), StopPoint.END), cutting);

        assertThat(tally.isSuccess()).isFalse();
        assertThat(tally.count(RestoreTally.Fate.RESTORED))
                .isEqualTo(server.client().dbSize())
                .isPositive();
        assertThat(tally.count(RestoreTally.Fate.UNKNOWN)).isPositive();
        assertThat(tally.total()).isEqualTo(1000);
    }

    @Test
    void aDatabaseInTheUrlTakesTheKeysOfOneDatabase() {
        Server server = processes.embedded().start();
        Jedis client = server.client();
        client.set("a", "0");
        client.select(1);
        client.set("b", "1");
        client.select(5);

        assertThat(restore(urlOf(server), "--keys", "*", "--into", urlOf(server) + "/5")
                        .err())
                .contains("databases 0 and 1", "Nothing was written");
        assertThat(restore(urlOf(server), "--keys", "b", "--into", urlOf(server) + "/5")
                        .status())
                .isZero();
        assertThat(client.keys("*")).containsExactly("b");
    }

    @Test
    void aLockComesBackAsAStringAndNeverOverwritesItsSuccessor() {
        Server server = processes.embedded().start();
        Caller caller = new Caller(server);
        Stream.of("lost", "taken").forEach(name -> caller.call("LOCK", "ACQUIRE", name, "ann", "600000"));
        caller.call("SAVE");
        caller.call("DEL", "lost", "taken");
        String token = caller.call("LOCK", "ACQUIRE", "taken", "bob", "900000");

        assertThat(restore(server.dir(), "--keys", "*", "--into", urlOf(server), "--replace")
                        .out())
                .contains("Restored 1 key", "1 had been locks", "a lock overwrites nothing");
        assertThat(caller.call("GET", "lost")).isEqualTo("ann");
        assertThat(caller.call("LOCK", "INFO", "taken")).contains("bob", token);
    }

    @Test
    void aFolderTakesAnySourceWholeOrInPart() throws IOException {
        Server source = processes.embedded().start();
        EveryType.fill(source);
        source.client().set("chosen", "1");
        source.client().save();
        Server fromServer = processes.redis();
        Server fromFile = processes.embedded();
        Path whole = processes.newFolder();

        assertThat(restore(urlOf(source), "--to", fromServer.dir()).status()).isZero();
        assertThat(restore(source.dir(), "--keys", "chosen", "--to", fromFile.dir())
                        .out())
                .startsWith("Restored 1 key");
        assertThat(restore(source.dir(), "--to", whole).status()).isZero();

        assertThat(EveryType.contents(fromServer.start())).isEqualTo(EveryType.contents(source));
        assertThat(new Caller(fromServer).call("FCALL", "price", "0")).isEqualTo("42");
        assertThat(fromFile.start().client().keys("*")).containsExactly("chosen");
        assertThat(whole.resolve("dump.rdb"))
                .hasSameBinaryContentAs(source.dir().resolve("dump.rdb"));
    }

    @ParameterizedTest
    @ValueSource(ints = {DumpPayloads.REDIS_5_VERSION, DumpPayloads.REDIS_7_0_VERSION})
    void anOldRedisGetsPayloadsOfItsOwnVersion(int version) throws IOException {
        Server source = processes.embedded().start();
        EveryType.fill(source);
        source.client().functionFlush();
        // Today's Redis reads the old forms too, and so can check them.
        Server target = processes.redis().start();
        Map<String, Slice> payloads = new HashMap<>();

        keysOf(source)
                .forEachKey(
                        (database, value) -> {
                            Slice payload = new DumpPayloads().writeForRedis(value, version);
                            payloads.put(value.key().toString(), payload);
                            target.client().select(database);
                            target.client()
                                    .restore(
                                            value.key().toBytes(),
                                            value.hasDeadline() ? value.deadlineMs() : 0,
                                            payload.toBytes(),
                                            RestoreParams.restoreParams().absTtl());
                        },
                        Progress.UNSEEN);

        assertThat(EveryType.contents(target)).isEqualTo(EveryType.contents(source));
        assertThat(payloads.get("events").unsignedAt(0)).isEqualTo(version == 9 ? 15 : 19);
        // Only the hashes with field deadlines need a later version.
        payloads.values()
                .removeIf(
                        payload -> payload.unsignedAt(DumpPayloads.body(payload).length()) == version);
        assertThat(payloads).containsOnlyKeys("user", "cart");
    }

    @Test
    void aKeyThatScanRepeatsIsWrittenOnce() throws IOException {
        Server source = processes.redis("--save", "").start();
        source.client().eval("for i = 1, 10000 do redis.call('SET', i, i) end");
        String first = source.client().scan("0").getResult().get(0);
        // After the first page, the table shrinks to one key, which lies in the bucket at the cursor.
        Progress shrinking = (step, done, total) -> {
            source.client().flushAll();
            source.client().set(first, "kept");
        };
        Server copy = processes.redis();

        Restore restore = Restore.of(keysOf(source), KeyPatterns.of(List.of(first)), copy.dir(), shrinking);

        assertThat(restore.keys()).isOne();
        assertThat(copy.start().client().keys("*")).containsExactly(first);
    }

    @Test
    void optionsThatDoNotGoTogetherAreRefused() {
        String url = "redis://127.0.0.1:" + processes.freePort();
        Path folder = processes.newFolder();

        assertThat(List.of(
                        restore(folder),
                        restore(folder, "--into", url),
                        restore(folder, "--keys", "*", "--into", url, "--to", folder),
                        restore(folder, "--to", folder, "--replace")))
                .allMatch(outcome -> outcome.status() == 2);
    }

    private static Outcome restore(Object... arguments) {
        return EmbeddedTool.run(
                Stream.concat(Stream.of("restore"), Stream.of(arguments).map(Object::toString))
                        .toArray(String[]::new));
    }

    private static DataSet keysOf(Server server) {
        return new ServerKeys(Remote.of(ServerUrl.parse(urlOf(server)), SocketSource.PLAIN));
    }

    private static String urlOf(Server server) {
        return "redis://127.0.0.1:" + server.port();
    }
}
