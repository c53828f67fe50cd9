package dev.ebb.it;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.client.Info;
import dev.ebb.it.harness.Caller;
import dev.ebb.it.harness.EmbeddedTool;
import dev.ebb.it.harness.Outcome;
import dev.ebb.it.harness.Patience;
import dev.ebb.it.harness.Processes;
import dev.ebb.it.harness.Server;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.json.JSONObject;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Reaching back across rewrites, as docs/recovery.md describes. */
class AofHistoryIT {
    private static final String[] KEEPING = {"--appendonly", "yes", "--save", "", "--aof-keep-history", "1h"};

    @RegisterExtension
    final Processes processes = new Processes();

    @Test
    void aMomentBeforeSeveralRewritesAndARestartCanBeRestored() {
        Server server = processes.embedded(KEEPING).start();
        List<Long> moments = new ArrayList<>();
        for (int round = 0; round < 3; round++) {
            server.client().incr("round");
            moments.add(aMomentBetweenWrites());
            rewrite(server);
        }
        server.restart().client().del("round");

        for (int round = 0; round < 3; round++) {
            assertThat(putBack(server, "--until", moments.get(round)).status()).isZero();
            assertThat(server.client().get("round")).isEqualTo(Integer.toString(round + 1));
        }
        assertThat(putBack(server, "--until", 1_700_000_000).err()).contains("begins at");
        assertThat(server.info().number("aof_history_size")).isPositive();

        server.client().configSet("aof-keep-history", "0");
        Patience.await("the removal").until(() -> server.info().number("aof_history_size") == 0);
        assertThat(server.dir().resolve("appendonlydir").toFile().list()).hasSize(3);
    }

    @Test
    void flushesAroundTheCutOfARewriteAreEachFoundOnce() {
        Server server = processes.embedded(KEEPING).start();
        Caller caller = new Caller(server);
        caller.call("SET", "key", "first");
        caller.send("FLUSHALL").send("SET", "key", "second").send("BGREWRITEAOF");
        Stream.generate(caller::reply)
                .limit(3)
                .forEach(reply -> assertThat(reply).doesNotStartWith("ERR"));
        caller.call("FLUSHALL");
        awaitRewrites(server);
        caller.call("SET", "key", "third");
        rewrite(server);
        caller.call("FLUSHALL");

        JSONObject log = new JSONObject(inspect(server, "--json").out())
                .getJSONArray("sources")
                .getJSONObject(0);
        assertThat(log.getLong("flushes")).isEqualTo(3);
        long firstFlushMs = log.getJSONArray("latest_flushes").getJSONObject(0).getLong("time_ms");
        assertThat(putBack(server, "--until", firstFlushMs).status()).isZero();
        assertThat(caller.call("GET", "key")).isEqualTo("first");
        assertThat(putBack(server, "--before-flush", 1).out()).contains("The log was read up to its change at 2");
        assertThat(putBack(server, "--before-flush", 4).err()).contains("its log has 3");
        List<String> values = List.of("first", "second", "third");
        for (int number = 1; number <= 3; number++) {
            assertThat(putBack(server, "--before-flush", number).status()).isZero();
            assertThat(caller.call("GET", "key")).isEqualTo(values.get(number - 1));
        }
    }

    @Test
    void aFullSyncLeavesAGapAndWhatCameBeforeItCanBeRestored() {
        Server server = processes.embedded(KEEPING).start();
        server.client().set("key", "before the sync");
        long before = aMomentBetweenWrites();
        Server empty = processes.embedded("--repl-diskless-sync-delay", "0").start();
        server.client().replicaof("127.0.0.1", empty.port());
        server.awaitSyncWith(empty).client().replicaofNoOne();
        awaitRewrites(server);
        server.client().configSet("appendonly", "no");
        server.client().set("key", "unlogged");
        long inGap = aMomentBetweenWrites();
        server.client().configSet("appendonly", "yes");
        awaitRewrites(server);

        Outcome changes = inspect(server, "--key", "key");
        assertThat(changes.err()).contains("has a gap after");
        assertThat(changes.out()).containsSubsequence("created", "gone after gap", "present after gap");
        assertThat(putBack(server, "--until", inGap).err()).contains("has a gap from", "Nothing was written");
        assertThat(putBack(server, "--until", before).status()).isZero();
        assertThat(server.client().get("key")).isEqualTo("before the sync");
    }

    @Test
    void aDamagedBaseAfterAGapIsNoSignThatAKeyIsGone() throws IOException {
        Server server = processes.embedded(KEEPING).start();
        server.client().set("key", "never deleted");
        server.client().configSet("appendonly", "no");
        server.client().set("other", "unlogged");
        server.client().configSet("appendonly", "yes");
        awaitRewrites(server);
        rewrite(server);
        Path base = server.dir().resolve("appendonlydir/appendonly.aof.2.base.rdb");
        Files.write(base, Arrays.copyOf(Files.readAllBytes(base), 20));

        Outcome changes = inspect(server, "--key", "key");

        assertThat(changes.err()).contains("has a gap after", "history is lost");
        assertThat(changes.out())
                .containsSubsequence("created", "present after gap")
                .doesNotContain("gone after gap");
    }

    @Test
    void damageInOneGenerationIsNoObstacleToTheOthers() throws IOException {
        Server server = processes.embedded(KEEPING).start();
        server.client().set("key", "sound");
        long first = aMomentBetweenWrites();
        rewrite(server);
        long second = aMomentBetweenWrites();
        rewrite(server);
        Path increment = server.dir().resolve("appendonlydir/appendonly.aof.1.incr.aof");
        Files.writeString(increment, Files.readString(increment).replace("sound", "wound"));

        assertThat(putBack(server, "--until", first).err())
                .contains("is damaged")
                .doesNotContain("ebb repair");
        assertThat(putBack(server, "--until", second).out()).startsWith("Restored 1 key");
    }

    @Test
    void redisLoadsAndRewritesTheFolderAndLeavesTheKeptFilesAlone() throws IOException {
        Server server = processes.embedded(KEEPING).start();
        server.client().set("key", "old");
        long moment = aMomentBetweenWrites();
        rewrite(server);
        server.client().set("key", "new");
        Server redis = processes.redis("--appendonly", "yes");
        Files.move(server.stop().dir().resolve("appendonlydir"), redis.dir().resolve("appendonlydir"));

        assertThat(redis.start().client().get("key")).isEqualTo("new");
        rewrite(redis);

        assertThat(putBack(redis, "--until", moment).status()).isZero();
        assertThat(redis.client().get("key")).isEqualTo("old");
    }

    private static Outcome putBack(Server server, String option, long value) {
        String url = "redis://127.0.0.1:" + server.port();
        return EmbeddedTool.run(
                "restore",
                server.dir().toString(),
                option,
                Long.toString(value),
                "--keys",
                "*",
                "--into",
                url,
                "--replace");
    }

    private static Outcome inspect(Server server, String... options) {
        return EmbeddedTool.run(Stream.concat(Stream.of("inspect", server.dir().toString()), Stream.of(options))
                .toArray(String[]::new));
    }

    /** A millisecond that is after all earlier writes, and before all later ones. */
    private static long aMomentBetweenWrites() {
        long moment = System.currentTimeMillis() + 1;
        Patience.await("a later millisecond").until(() -> System.currentTimeMillis() > moment);
        return moment;
    }

    private static void rewrite(Server server) {
        server.client().bgrewriteaof();
        awaitRewrites(server);
    }

    private static void awaitRewrites(Server server) {
        Patience.await("the rewrite").until(() -> {
            Info info = server.info();
            return info.says("aof_rewrite_in_progress", "0") && info.says("aof_rewrite_scheduled", "0");
        });
    }
}
